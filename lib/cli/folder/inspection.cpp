#include "cli/folder/inspection.hpp"

#include <algorithm>
#include <iostream>

#include <boost/asio/thread_pool.hpp>
#include <fmt/core.h>

#include "cli/folder/commands.hpp"
#include "cli/folder/console_host.hpp"
#include "cli/json.hpp"
#include "hcl/functions/documents.hpp"
#include "hcl/syntax/parse.hpp"
#include "hcl/value/property.hpp"
#include "module/deploy/catalog.hpp"
#include "module/infer/interface.hpp"
#include "module/instance/evaluation.hpp"

namespace costack::cli {
namespace {

bool is_error(const hcl::Diagnostic& diagnostic) { return diagnostic.level == hcl::Diagnostic::Level::error; }

void tell(Console& console, const hcl::Diagnostic& diagnostic) {
  hcl::Diagnostic as_error = diagnostic;
  as_error.level = hcl::Diagnostic::Level::error;
  hcl::Diagnostics one;
  one.add(std::move(as_error));
  // That rendering leaves out the level, which the console adds.
  console.tell(is_error(diagnostic) ? Severity::error : Severity::warning, hcl::to_error(one).what());
}

Value facts_of(const hcl::Diagnostic& diagnostic) {
  const hcl::Range& range = diagnostic.range;
  return Map{{"column", range ? Value(range.start().column) : Value()},
             {"detail", text_or_null(diagnostic.detail)},
             {"file", range ? Value(range.source->name()) : Value()},
             {"line", range ? Value(range.start().line) : Value()},
             {"message", diagnostic.message},
             {"severity", is_error(diagnostic) ? "error" : "warning"}};
}

hcl::Diagnostics check(const Session& session, Folder& folder) {
  const hcl::Checked<ConfigurationPtr>& loaded = folder.load();
  if (!loaded) {
    return loaded.error();
  }
  std::optional<module::Evaluation> evaluation;
  const Resolution<void> end = folder.wait<void>([&] {
    const module::EvaluationOptions options{.purpose = module::Purpose::validate,
                                            .workspace = session.workspace.location().stack()};
    const auto host = std::make_shared<module::UnknownHost>(folder.schemas());
    return evaluation.emplace(folder.runtime(), loaded.value(), host, options).done();
  });
  hcl::Diagnostics found = loaded.value()->warnings;
  found.add(evaluation ? evaluation->diagnostics() : hcl::Diagnostics());
  if (end.failed() && !found.has_errors()) {
    found.add(hcl::error({}, end.error().what()));
  }
  return found.sorted();
}

module::Evaluation start_console(const Session& session, Folder& folder, const std::shared_ptr<ConsoleHost>& host) {
  const Workspace& workspace = session.workspace;
  const ConfigurationPtr configuration = folder.configuration_or_empty();
  for (const hcl::Diagnostic& warning : configuration->warnings) {
    tell(session.console, warning);
  }
  const auto start = [&] {
    module::EvaluationOptions options{.workspace = workspace.location().stack(),
                                      .plan_time = std::chrono::system_clock::now()};
    for (const module::Variable& variable : configuration->root.module->variables) {
      if (!variable.default_value && !configuration->variables.contains(variable.name)) {
        options.inputs.emplace(variable.name, unknown<hcl::Value>());
      }
    }
    return ready(module::Evaluation(folder.runtime(), configuration, host, std::move(options)));
  };
  return folder.wait<module::Evaluation>(start).value();
}

std::string error_line(const std::string& message, const std::string& detail = {}) {
  std::string text = detail.empty() ? message : message + ". " + detail;
  std::ranges::replace(text, '\n', ' ');
  return "error: " + printable(text) + "\n";
}

std::string answer(const hcl::Checked<hcl::Value>& result, bool show_secrets) {
  if (!result) {
    const hcl::Diagnostic& first = *std::ranges::find_if(result.error(), is_error);
    return error_line(first.message, first.detail);
  }
  const hcl::Value& value = result.value();
  if (!value.is_wholly_known() || (value.contains_concealed() && !show_secrets)) {
    return json_line(hcl::to_property(value), show_secrets);
  }
  const hcl::Attempt<std::string> json = hcl::functions::encode_json(value.deeply_unmarked());
  return json ? json.value() + "\n" : error_line(json.error().message);
}

}  // namespace

Status validate_folder(const Session& session, Folder& folder) {
  const hcl::Diagnostics found = check(session, folder);
  Array facts;
  for (const hcl::Diagnostic& diagnostic : found) {
    facts.push_back(facts_of(diagnostic));
    if (!session.invocation.json) {
      tell(session.console, diagnostic);
    }
  }
  const bool valid = !found.has_errors();
  session.report(valid ? "The configuration is valid.\n" : "", Map{{"diagnostics", facts}, {"valid", valid}});
  return valid ? Status::ok : Status::failed;
}

void show_types(const Session& session, Folder& folder) {
  const ConfigurationPtr configuration = folder.configuration();
  boost::asio::thread_pool providers(1);
  const module::Interface interface = module::infer(
      configuration, module::schemas_for(providers.get_executor(), configuration, folder.plugin_folders()));
  for (const Error& gap : interface.gaps) {
    session.console.tell(Severity::warning, gap.what());
  }
  std::string text;
  const auto list = [&text](const char* kind, const std::map<std::string, hcl::Type>& types) {
    Map facts;
    for (const auto& [name, type] : types) {
      const std::string expression = type.to_string();
      text += printable(fmt::format("{}.{}: {}", kind, name, expression)) + "\n";
      facts.set(name, expression);
    }
    return facts;
  };
  const Map facts{{"variables", list("var", interface.variables)}, {"outputs", list("output", interface.outputs)}};
  session.report(text, facts);
}

void evaluate_lines(const Session& session, Folder& folder) {
  const Workspace& workspace = session.workspace;
  const auto host =
      std::make_shared<ConsoleHost>(folder, workspace.exists() ? workspace.read(true) : engine::Snapshot());
  const module::Evaluation evaluation = start_console(session, folder, host);
  for (std::string line; std::getline(std::cin, line);) {
    line.erase(0, line.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (line.empty()) {
      continue;
    }
    const hcl::SourcePtr source = hcl::Source::make("input", line);
    if (const hcl::Checked<hcl::ExpressionPtr> parsed = hcl::parse_expression(*source)) {
      const auto end = folder.wait<hcl::Checked<hcl::Value>>([&] { return evaluation.evaluate(parsed.value()); });
      session.console.write(end.failed() ? error_line(end.error().what())
                                         : answer(end.value(), session.invocation.show_secrets));
    } else {
      session.console.write(answer(parsed.error(), false));
    }
    session.console.flush();
  }
  std::ignore = folder.wait<void>([&host] { return host->close(); });
}

tool::Loaded load_module_package(const std::filesystem::path& folder) {
  const module::Interface interface = module::infer_folder(folder).value();
  // The class would otherwise change with what happens to be installed.
  if (!interface.gaps.empty()) {
    throw interface.gaps.front();
  }
  return {.package = module::to_package(interface), .inputs = module::files_of(*interface.configuration)};
}

}  // namespace costack::cli
