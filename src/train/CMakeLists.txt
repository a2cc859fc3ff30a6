napgnn_layer(train USES napgnn_models napgnn_io nlohmann_json::nlohmann_json)
