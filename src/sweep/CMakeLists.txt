find_package(Threads REQUIRED)

napgnn_layer(sweep USES napgnn_tasks HIDES nlohmann_json::nlohmann_json Threads::Threads)
