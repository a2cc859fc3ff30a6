add_executable(print_predictions print_predictions.cpp)
target_link_libraries(print_predictions PRIVATE napgnn::datasets)
add_executable(try_options try_options.cpp)
target_link_libraries(try_options PRIVATE napgnn::train)

find_package(Python REQUIRED COMPONENTS Interpreter)
file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "python.\\1" name ${file})
  add_test(NAME ${name} COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${file})
  # They are long, so they start early.
  set_tests_properties(${name} PROPERTIES COST 10
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;NAPGNN_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
