napgnn_layer(reasoning USES napgnn_nn)
