napgnn_layer(report USES napgnn_io HIDES Boost::headers)
