napgnn_layer(ops USES napgnn_backend)
