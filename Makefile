# A thin door to the CMake presets. Each target first installs what it lacks.
PRESET ?= default
BUILD := build$(if $(filter default,$(PRESET)),,-$(PRESET))
VENV := build/tools
# The version that builds for the sanitizers and the fuzzers.
CLANG ?= 22
# pip would call the compiler by another name than CMake does, and ccache would not know its objects.
FOR_PIP := CXX="$${CXX:-c++}" CMAKE_ARGS="$(if $(filter default,$(PRESET)),,-DTAILRACE_CUDA=OFF) $(CMAKE_OPTIONS)"

.PHONY: all run test python wheel package-test lint format fuzz validate bench test-packages clang configure

all: configure
	cmake --build --preset $(PRESET) --target tailrace tailrace_library

run: all
	$(BUILD)/tailrace tunnel examples/disc.png --reynolds 100 --resolution 24 --overwrite

# An interpreter that was built without the sanitizers cannot load a module that has them.
test: override CMAKE_OPTIONS += -DTAILRACE_TESTS=ON
test: test-packages configure
ifneq ($(PRESET),sanitize)
	@scripts/install-tools.sh $(VENV) test
	cmake $(BUILD) --log-level=WARNING -DTAILRACE_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python"
endif
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --no-tests=error

python:
	@scripts/install-tools.sh .venv
	$(FOR_PIP) .venv/bin/pip install .

wheel: override CMAKE_OPTIONS += $(if $(filter default,$(PRESET)),-DTAILRACE_CUDA=ON)
wheel:
	@scripts/install-tools.sh $(VENV) wheel
	$(FOR_PIP) PATH="$(CURDIR)/$(VENV)/bin:$$PATH" scripts/build-wheel.sh dist

package-test: all wheel
	$(FOR_PIP) tests/package/run.sh $(BUILD) dist

lint format: test-packages
	@scripts/install-tools.sh $(VENV) lint
	PATH="$(CURDIR)/$(VENV)/bin:$$PATH" scripts/lint.sh $(if $(filter format,$@),--fix)

SECONDS ?= 300
fuzz: test-packages clang
	@scripts/install-tools.sh $(VENV) test
	cmake --preset fuzz --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-$(CLANG)
	cmake --build build-fuzz --target tailrace_fuzz
	$(VENV)/bin/python tests/fuzz/run.py build-fuzz/tests/fuzz/tailrace_fuzz $(SECONDS) $(PARSERS)

validate: all
	@scripts/install-tools.sh $(VENV) validate
	$(VENV)/bin/python validation/validate.py $(BUILD)/tailrace $(CHECKS)

bench: test-packages all python
	@scripts/install-tools.sh $(VENV) bench
	@if $(BUILD)/tailrace info | grep -q '^cuda:0'; then $(BUILD)/tailrace bench --device cuda; fi
	$(VENV)/bin/python bench/lbmpy_flow.py $(BUILD)/tailrace flow2d
	$(VENV)/bin/python bench/lbmpy_flow.py $(BUILD)/tailrace flow3d
	$(VENV)/bin/python bench/ndimage_stencil.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/smoldyn_particles.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/curand_fills.py $(BUILD)/tailrace
	.venv/bin/python -W ignore bench/python_calls.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/scaling.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/text_readers.py $(BUILD)/tailrace
	$(VENV)/bin/python bench/binary_readers.py $(BUILD)/tailrace
	$(BUILD)/tailrace bench poisson species random pores --device cpu

test-packages:
	@scripts/install-packages.sh $$(sed 's/#.*//' scripts/packages.txt scripts/packages-test.txt)

clang:
	@scripts/install-packages.sh clang-$(CLANG) libclang-rt-$(CLANG)-dev libomp-$(CLANG)-dev

ifeq ($(PRESET),sanitize)
configure: override CMAKE_OPTIONS += -DCMAKE_CXX_COMPILER=clang++-$(CLANG)
configure: clang
endif
configure:
	@scripts/install-packages.sh $$(sed 's/#.*//' scripts/packages.txt)
	cmake --preset $(PRESET) --log-level=WARNING $(CMAKE_OPTIONS)
