napgnn_layer(bench SOURCES limits.cpp workloads.cpp USES napgnn_model_file)
