#pragma once

// What the commands' own files share.

#include <nlohmann/json.hpp>

#include "api/commands/command.hpp"
#include "backend/backend.hpp"
#include "report/page.hpp"
#include "tasks/kinds.hpp"

namespace napgnn {

Command train_command();
Command eval_command();
Command predict_command();
Command explain_command();
Command compare_command();
Command info_command();
Command convert_command();
Command fetch_command();
Command generate_command();

/// `device` and `threads`.
const OptionTable& device_options();

/// Those that a process may use: what it asked for, or its share among the ranks of the machine.
int threads_for(const Options& device, const Call& call);

/// From those options. A rank gets the GPU of its own number.
std::shared_ptr<Backend> open_call_device(const Options& device, const Call& call);

/// The call's argument DATASET, at `place`.
DataSource source_of(Call& call, size_t place);

/// To `on_plan`, or else line by line to `notify`.
void show_plan(const Call& call, const PlanTable& plan);

/// In aligned columns.
void add_table(const Table& table, std::vector<std::string>& lines);

Outcome outcome_of(const Json& results, std::optional<std::vector<std::string>> lines = {});

}  // namespace napgnn
