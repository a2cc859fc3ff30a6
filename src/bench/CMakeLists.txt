napgnn_layer(bench USES napgnn_models)
