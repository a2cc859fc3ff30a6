add_executable(print_predictions print_predictions.cpp)
target_link_libraries(print_predictions PRIVATE napgnn::datasets)
add_executable(try_options try_options.cpp)
target_link_libraries(try_options PRIVATE napgnn::train)

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES
  ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;NAPGNN_BUILD=${PROJECT_BINARY_DIR}")
