find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)

nanobind_add_module(_core NB_SUPPRESS_WARNINGS
  src/datasets.cpp src/kernels.cpp src/models.cpp src/reasoners.cpp src/module.cpp src/commands.cpp src/tables.cpp)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
target_link_libraries(_core PRIVATE
  napgnn_api napgnn_api_datasets napgnn_api_commands napgnn_commands napgnn_mpi_absent napgnn_cuda ${CMAKE_DL_LIBS})
# Nothing but the entry point is exported, so that no other module's HDF5 or CUDA is mistaken for this one's.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE NAPGNN_VERSION="${PROJECT_VERSION}")

if(SKBUILD)
  install(TARGETS _core LIBRARY DESTINATION napgnn)
  return()
endif()

# With PYTHONPATH=BUILD/python, the package imports from the build.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/napgnn)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/napgnn/torch)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} napgnn/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module} SYMBOLIC)
endforeach()
