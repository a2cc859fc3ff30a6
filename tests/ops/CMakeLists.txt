# The cases that every back end's test program links. It supplies backends_under_test().
add_library(napgnn_backend_tests OBJECT backend_test.cpp blocks_test.cpp)
target_link_libraries(napgnn_backend_tests PUBLIC napgnn_suite napgnn_load napgnn_test_support)
target_compile_options(napgnn_backend_tests PRIVATE -O0)

napgnn_test(cpu SHARED_DATA SOURCES cpu_test.cpp USES napgnn_backend_tests napgnn_cpu)
