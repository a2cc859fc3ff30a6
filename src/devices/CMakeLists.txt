napgnn_layer(devices USES napgnn_backend HIDES napgnn_cpu napgnn_cuda)
