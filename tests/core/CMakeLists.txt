napgnn_test(core SOURCES core_test.cpp limits_test.cpp USES napgnn_core)
