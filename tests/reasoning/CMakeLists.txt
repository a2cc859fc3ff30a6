# The cases that every back end's test program links. It supplies backends_under_test().
add_library(napgnn_reasoning_tests OBJECT reference_test.cpp)
target_link_libraries(napgnn_reasoning_tests PUBLIC napgnn_reasoning napgnn_suite napgnn_load napgnn_test_support)
target_compile_options(napgnn_reasoning_tests PRIVATE -O0)

napgnn_test(reasoning SHARED_DATA SOURCES backends.cpp discrete_test.cpp graph_test.cpp model_test.cpp plain_reasoner.cpp
  USES napgnn_reasoning_tests napgnn_cpu napgnn_tasks)
