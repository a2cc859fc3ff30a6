find_package(CLI11 2.1 REQUIRED)

napgnn_layer(commands EXCEPT "^(main|mpi_.*)\\.cpp$"
  HIDES napgnn_api_commands napgnn_bench CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(napgnn_commands PRIVATE NAPGNN_VERSION="${PROJECT_VERSION}")

# Whoever links the commands picks one of these two.
napgnn_layer(mpi_absent SOURCES mpi_absent.cpp HIDES napgnn_core)
set(ranks napgnn_mpi_absent)
if(NAPGNN_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(MPI_CXX_FOUND)
  napgnn_layer(mpi_ranks SOURCES mpi_ranks.cpp HIDES napgnn_core MPI::MPI_CXX)
  set(ranks napgnn_mpi_ranks)
endif()

add_executable(napgnn_cli main.cpp)
set_target_properties(napgnn_cli PROPERTIES OUTPUT_NAME napgnn)
target_link_libraries(napgnn_cli PRIVATE napgnn_commands ${ranks})
