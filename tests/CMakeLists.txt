find_package(Catch2 REQUIRED)

add_library(napgnn_test_support STATIC support/files.cpp support/process.cpp)
target_include_directories(napgnn_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(napgnn_test_support PRIVATE
  NAPGNN_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures" NAPGNN_COMMAND="$<TARGET_FILE:napgnn_cli>")
target_link_libraries(napgnn_test_support PUBLIC napgnn_core Catch2::Catch2)
add_dependencies(napgnn_test_support napgnn_cli)

add_library(napgnn_test_main OBJECT support/main.cpp)
target_link_libraries(napgnn_test_main PUBLIC napgnn_test_support)
target_compile_options(napgnn_test_main PRIVATE -O0)

# napgnn_test(NAME [SHARED_DATA] SOURCES ... USES ...) builds test_NAME and registers it. SHARED_DATA adds NAME.shared
# for the cases tagged [shared], which is reported as skipped when NAPGNN_TEST_DATA is not set.
function(napgnn_test name)
  cmake_parse_arguments(arg "SHARED_DATA" "" "SOURCES;USES" ${ARGN})
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE napgnn_test_main ${arg_USES})
  target_compile_options(test_${name} PRIVATE -O0)  # Optimising Catch2's macros triples the build.
  add_test(NAME ${name} COMMAND test_${name} "~[shared]")
  if(arg_SHARED_DATA)
    add_test(NAME ${name}.shared COMMAND test_${name} "[shared]")
    set_tests_properties(${name}.shared PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

add_subdirectory(core)
add_subdirectory(datasets)
add_subdirectory(generators)
add_subdirectory(suite)
add_subdirectory(ops)
add_subdirectory(train)
add_subdirectory(cli)
add_subdirectory(cuda)
add_subdirectory(reasoning)
if(NAPGNN_FUZZ)
  add_subdirectory(fuzz)
endif()
add_subdirectory(sweep)
add_subdirectory(clients)
if(NAPGNN_PYTHON)
  add_subdirectory(python)
endif()
