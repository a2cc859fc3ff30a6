napgnn_layer(tasks USES napgnn_train napgnn_load)
