napgnn_layer(nn USES napgnn_ops)
