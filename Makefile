# A thin door to the CMake presets. Each target first installs what it lacks.
PRESET ?= default
BUILD := build$(if $(filter default,$(PRESET)),,-$(PRESET))
VENV := build/tools

.PHONY: all run test lint format validate bench configure

all: configure
	cmake --build --preset $(PRESET) --target tailrace

run: all
	$(BUILD)/tailrace tunnel examples/disc.png --reynolds 100 --resolution 24 --overwrite

test: configure
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --no-tests=error

lint format:
	@scripts/install-tools.sh $(VENV) lint
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" scripts/lint.sh $(if $(filter format,$@),--fix)

validate: all
	@scripts/install-tools.sh $(VENV) validate
	$(VENV)/bin/python validation/validate.py $(BUILD)/tailrace $(CHECKS)

bench: all
	@scripts/install-tools.sh $(VENV) bench
	@if $(BUILD)/tailrace info | grep -q '^cuda:0'; then $(BUILD)/tailrace bench --device cuda; fi
	$(VENV)/bin/python bench/lbmpy_flow.py $(BUILD)/tailrace flow2d
	$(VENV)/bin/python bench/lbmpy_flow.py $(BUILD)/tailrace flow3d
	$(VENV)/bin/python bench/ndimage_stencil.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/smoldyn_particles.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/curand_fills.py $(BUILD)/tailrace
	$(BUILD)/tailrace bench poisson species random pores --device cpu

configure:
	@scripts/install-packages.sh $$(sed 's/#.*//' scripts/packages.txt)
	cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_OPTIONS)
