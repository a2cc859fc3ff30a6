napgnn_layer(train USES napgnn_models napgnn_io HIDES nlohmann_json::nlohmann_json)
