napgnn_layer(train USES napgnn_report napgnn_models napgnn_io nlohmann_json::nlohmann_json)
