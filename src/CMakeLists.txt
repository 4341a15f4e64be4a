# All in this folder is internal, and may change: the public headers are in ../include.
# Each module uses only modules on the rows above its own; docs/architecture.md has the table.

tailrace_module(base SOURCES lists.cpp spelling.cpp text.cpp units.cpp version.cpp)
set_source_files_properties(tailrace/base/version.cpp PROPERTIES
  COMPILE_DEFINITIONS TAILRACE_VERSION="${PROJECT_VERSION}")

tailrace_module(compute
  SOURCES callers_gpu.cpp communicator.cpp copy_rate.cpp device.cpp host_runtime.cpp slabs.cpp tally.cpp world.cpp
  KERNELS array_kernels.cpp halo_kernels.cpp scan_kernels.cpp
  CUDA courier.cu cuda_runtime.cu
  USES base
  LINKS OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

tailrace_module(grid KERNELS field_kernels.cpp USES compute)
tailrace_module(linalg KERNELS accelerator_kernels.cpp USES compute)
tailrace_module(mesh
  SOURCES box.cpp check.cpp cutter.cpp geometry.cpp mesh.cpp numbering.cpp part.cpp
  USES compute)
tailrace_module(random
  SOURCES equidistribution.cpp period.cpp search.cpp table.cpp
  KERNELS source_kernels.cpp
  SIMD cpu/fill.cpp
  CUDA cuda/fill.cu
  USES compute
  LINKS OpenMP::OpenMP_CXX)
set(mt607_table ${CMAKE_CURRENT_SOURCE_DIR}/tailrace/random/mt607.dat)
set_source_files_properties(tailrace/random/table.cpp PROPERTIES
  COMPILE_DEFINITIONS TAILRACE_MT607_TABLE="${mt607_table}" OBJECT_DEPENDS ${mt607_table})

tailrace_module(geometry
  SOURCES developed_profile.cpp interpolation.cpp lighting.cpp mending.cpp outline.cpp page.cpp polyhedron.cpp
          ports.cpp primitives.cpp prism.cpp regions.cpp shape.cpp silhouette.cpp voxels.cpp
  USES grid)
tailrace_module(stencil
  SOURCES seams.cpp shape.cpp weights.cpp cpu/tiles.cpp
  KERNELS derivative_kernels.cpp list_kernels.cpp weighted32_kernels.cpp weighted64_kernels.cpp
  USES compute)

tailrace_module(flow
  SOURCES boundary.cpp cut_finder.cpp field_window.cpp link_store.cpp links.cpp solver.cpp cpu/stepper2d.cpp
          cpu/stepper3d.cpp cuda/tiles.cpp
  KERNELS kernels.cpp
  SIMD cpu/sweep2d.cpp cpu/sweep3d.cpp
  CUDA cuda/stepper2d.cu cuda/stepper3d.cu
  USES geometry stencil)
tailrace_module(poisson
  SOURCES axes.cpp dense_inverse.cpp solver.cpp survey.cpp
  KERNELS aggregation_kernels.cpp graded64_kernels.cpp graph_cycle_kernels.cpp graph_ranks_kernels.cpp
          network_kernels.cpp plain32_kernels.cpp plain64_kernels.cpp porous32_kernels.cpp region_kernels.cpp
          statistics_kernels.cpp survey_kernels.cpp
  USES grid linalg)
tailrace_module(species
  SOURCES border.cpp chemistry.cpp history.cpp layout.cpp linear_solver.cpp solver.cpp step.cpp terms.cpp
          voxels/fringe.cpp voxels/graph.cpp voxels/ladder.cpp voxels/solutes.cpp
  KERNELS field_kernels.cpp reaction_kernels.cpp voxels/fringe_kernels.cpp voxels/steady_kernels.cpp
          voxels/stepping_kernels.cpp
  SIMD cpu/launch.cpp
  CUDA cuda/launch.cu
  USES linalg mesh)
tailrace_module(particles
  SOURCES chemistry.cpp cloud.cpp radii.cpp site.cpp terrain.cpp
  KERNELS border_kernels.cpp census_kernels.cpp decay_kernels.cpp encounter_kernels.cpp site_kernels.cpp
          store_kernels.cpp
  SIMD cpu/move.cpp
  CUDA cuda/move.cu
  USES geometry random)
tailrace_module(io
  SOURCES airfoil.cpp byte_stream.cpp checkpoint.cpp csv.cpp escape.cpp file.cpp foreign.cpp gif.cpp held.cpp jpeg.cpp
          mp4.cpp npy.cpp npy_picture.cpp output.cpp picture.cpp png.cpp result_folder.cpp stl.cpp tiff_picture.cpp
          vtk.cpp vtk_pieces.cpp vtu.cpp foam/dictionary.cpp foam/field_file.cpp foam/parser.cpp foam/pattern.cpp
          foam/poly_mesh.cpp foam/time_writer.cpp foam/token.cpp foam/whole_file.cpp foam/writer.cpp volume/flat.cpp
          volume/numpy.cpp volume/raw.cpp volume/raw_doubts.cpp volume/read.cpp volume/slices.cpp volume/tiff.cpp
          volume/tiff_file.cpp volume/volume.cpp
  USES grid mesh
  LINKS GIF::GIF JPEG::JPEG nlohmann_json::nlohmann_json pcre2 PNG::PNG Threads::Threads TIFF::TIFF zip ZLIB::ZLIB)

tailrace_module(case
  SOURCES drawing.cpp equation.cpp expression.cpp mixer_file.cpp mixer_options.cpp poisson_file.cpp poisson_rules.cpp
          pores_file.cpp read_case.cpp read_geometry.cpp read_particles.cpp read_species.cpp scan.cpp scan_blur.cpp
          scan_choice.cpp scan_doubts.cpp scan_options.cpp scan_slabs.cpp scan_values.cpp solid.cpp solutes_case.cpp
          solutes_file.cpp stl_solid.cpp table.cpp toml_syntax.cpp write_case.cpp write_particles.cpp foam/case.cpp
          foam/clock.cpp foam/conditions.cpp foam/reactions.cpp foam/schemes.cpp
  USES flow io particles poisson species stencil
  LINKS muparser::muparser OpenMP::OpenMP_CXX tomlplusplus::tomlplusplus)
tailrace_module(pores
  SOURCES bridges.cpp crossings.cpp dispersion.cpp
  KERNELS cluster_kernels.cpp current_kernels.cpp cycle_kernels.cpp darcy_kernels.cpp diameter_kernels.cpp
          diffusion_kernels.cpp distance_kernels.cpp face_network_kernels.cpp lattice_kernels.cpp rank_link_kernels.cpp
          resolution_kernels.cpp space_kernels.cpp stokes_kernels.cpp structure_kernels.cpp swarm_kernels.cpp
  SIMD cpu/step.cpp cpu/travel.cpp
  USES flow particles poisson)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # Finding a pore counts bits, for which these processors have had an instruction since 2008.
  target_compile_options(tailrace_pores PRIVATE $<IF:$<COMPILE_LANGUAGE:CUDA>,-Xcompiler=-mpopcnt,-mpopcnt>)
endif()
tailrace_module(report
  SOURCES color.cpp film.cpp frame.cpp json.cpp mixer_summary.cpp page.cpp particle_summary.cpp plot.cpp
          poisson_summary.cpp pores_summary.cpp scene.cpp section.cpp solute_summary.cpp species_summary.cpp summary.cpp
          text.cpp
  USES geometry io linalg
  LINKS nlohmann_json::nlohmann_json Threads::Threads)
target_include_directories(tailrace_report SYSTEM PRIVATE ${STB_INCLUDE_DIR})

tailrace_module(channels
  SOURCES arrivals.cpp sections.cpp shear.cpp
  KERNELS handover_kernels.cpp hele_shaw_kernels.cpp passage_kernels.cpp port_link_kernels.cpp potential_kernels.cpp
          steady_flow_kernels.cpp walker_kernels.cpp
  SIMD cpu/travel.cpp
  USES pores species)

tailrace_module(simulation
  SOURCES averages.cpp carrier.cpp choices.cpp dissolved.cpp dissolved_figures.cpp domain.cpp drive.cpp face_flow.cpp
          face_flow_cells.cpp figures.cpp history.cpp lattice_units.cpp particle_history.cpp particle_pictures.cpp
          particle_recorder.cpp particle_setup.cpp particle_simulation.cpp pictures.cpp plan_view.cpp recorder.cpp
          restart.cpp run.cpp simulation.cpp slice.cpp solute_recorder.cpp solute_simulation.cpp spectrum.cpp
          steadiness.cpp tables.cpp
  USES case channels report)

tailrace_module(jobs
  SOURCES bench.cpp bench_flow.cpp bench_mixer.cpp bench_particles.cpp bench_poisson.cpp bench_pores.cpp
          bench_random.cpp bench_species.cpp bench_stencil.cpp case_job.cpp cell_painter.cpp frozen_flow.cpp job.cpp
          job_page.cpp mixer_cell.cpp mixer_chip.cpp mixer_files.cpp mixer_flow.cpp mixer_job.cpp mixer_layout.cpp
          mixer_mixing.cpp mixer_page.cpp mixer_paths.cpp mixer_plan.cpp particle_doubts.cpp particle_figures.cpp
          particle_job.cpp particle_page.cpp poisson_files.cpp poisson_input.cpp poisson_job.cpp pores_axis.cpp
          pores_files.cpp pores_job.cpp pores_page.cpp pores_plan.cpp pores_sample.cpp solute_job.cpp solute_page.cpp
          species_files.cpp species_input.cpp species_job.cpp species_times.cpp tunnel_body.cpp tunnel_doubts.cpp
          tunnel_layout.cpp tunnel_options.cpp
  USES simulation)

tailrace_module(commands SOURCES arguments.cpp carry_out.cpp replacement.cpp values.cpp USES jobs LINKS CLI11::CLI11)
tailrace_module(api SOURCES correlate.cpp run.cpp simulation.cpp USES commands)

# The command is a library too, since the Python package also offers it.
add_library(tailrace_cli STATIC cli/console.cpp cli/machine_commands.cpp cli/program.cpp cli/random_commands.cpp)
target_link_libraries(tailrace_cli PUBLIC tailrace_commands PRIVATE fmt::fmt)

add_executable(tailrace cli/main.cpp)
target_link_libraries(tailrace PRIVATE tailrace_cli)
# Only the program links MPI, so that the library and the Python package need none.
target_compile_definitions(tailrace PRIVATE TAILRACE_HAS_MPI=$<BOOL:${MPI_CXX_FOUND}>)
if(MPI_CXX_FOUND)
  add_library(tailrace_mpi STATIC
    tailrace/compute/mpi/outboxes.cpp tailrace/compute/mpi/partition.cpp tailrace/compute/mpi/world.cpp)
  target_include_directories(tailrace_mpi SYSTEM PRIVATE ${METIS_INCLUDE_DIR})
  target_link_libraries(tailrace_mpi PRIVATE tailrace_compute MPI::MPI_CXX ${METIS_LIBRARY} ${CMAKE_DL_LIBS})
  target_link_libraries(tailrace PRIVATE tailrace_mpi)
endif()
set_target_properties(tailrace PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
