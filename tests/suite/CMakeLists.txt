# The suite needs the standard library alone, so that it also builds on a bare GPU machine.
napgnn_layer(suite USES napgnn_nn)
target_include_directories(napgnn_suite PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
