// `output`, `graph`, and the `state` commands that only read.

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/diff.hpp"
#include "cli/files.hpp"
#include "cli/graph.hpp"
#include "cli/json.hpp"
#include "cli/records.hpp"
#include "engine/state/deployment.hpp"
#include "engine/state/faults.hpp"
#include "engine/state/snapshot.hpp"

namespace costack::cli {
namespace {

using engine::ResourceRecord;
using engine::Snapshot;

// A state that fails its checks must still be shown, to be mended.
Snapshot inspect(const Session& session) {
  Snapshot state = session.workspace.read(session.invocation.show_secrets,
                                          {.revision = session.invocation.revision, .unchecked = true});
  if (const Result<void> sound = engine::put_in_order(state); sound.has_error()) {
    session.console.tell(Severity::warning, sound.error().what());
  }
  if (!state.in_flight.empty()) {
    session.console.tell(Severity::warning, "unless a run is under way, the stack must be settled. " +
                                                session.workspace.how_to_settle(state));
  }
  return state;
}

Array flags_of(const ResourceRecord& resource) {
  Array flags;
  for (const auto& [set, name] : {std::pair{resource.protect, "protected"},
                                  {resource.retain_on_delete, "retained"},
                                  {resource.external, "external"},
                                  {resource.tainted || !resource.init_errors.empty(), "tainted"},
                                  {resource.pending_delete, "pending-delete"},
                                  {resource.pending_replacement, "pending-replacement"}}) {
    if (set) {
      flags.emplace_back(name);
    }
  }
  return flags;
}

Map outline(const ResourceRecord& resource) {
  return {{"custom", resource.custom},
          {"flags", flags_of(resource)},
          {"id", resource.id ? Value(*resource.id) : Value()},
          {"name", resource.urn.name()},
          {"parent", text_or_null(resource.parent.str())},
          {"type", resource.type},
          {"urn", resource.urn}};
}

Map particulars(const ResourceRecord& resource) {
  Map fields = outline(resource);
  fields.set("created", text_or_null(resource.created));
  fields.set("deleted_with", text_or_null(resource.deleted_with.str()));
  fields.set("dependencies", Array(resource.dependencies.begin(), resource.dependencies.end()));
  fields.set("ignore_changes", Array(resource.ignore_changes.begin(), resource.ignore_changes.end()));
  fields.set("modified", text_or_null(resource.modified));
  fields.set("provider", text_or_null(resource.provider));
  fields.set("source", text_or_null(resource.source_position));
  return fields;
}

std::string describe(const ResourceRecord& resource, const Look& look) {
  Map::Entries facts = particulars(resource).take();
  std::erase_if(facts, [](const Map::value_type& fact) {
    return fact.second.is_null() || fact.second == Value(Array()) || fact.first == "name" || fact.first == "type" ||
           fact.first == "custom";
  });
  std::string text = look.paint(Ink::bold, label(resource.urn)) + "\n" + render_properties(Map(facts), 2, look);
  for (const auto& [name, properties] : {std::pair{"inputs:", &resource.inputs}, {"outputs:", &resource.outputs}}) {
    if (!properties->empty()) {
      text += "  " + look.paint(Ink::bold, name) + "\n" + render_properties(*properties, 6, look);
    }
  }
  return text;
}

}  // namespace

void show_outputs(const Session& session) {
  const Map outputs = engine::stack_outputs(inspect(session));
  const std::string& name = session.invocation.name;
  if (name.empty()) {
    session.report(render_properties(outputs, 0, session.console.look()), outputs);
  } else if (const Value* const value = outputs.find(name)) {
    session.report_value(*value);
  } else {
    throw Stop{Status::failed, fmt::format("{} has no output {}", session.workspace.title(), engine::shown(name))};
  }
}

void write_graph(const Session& session) {
  const Graph graph = graph_of(inspect(session).entries);
  session.report(session.invocation.format == "mermaid" ? to_mermaid(graph) : to_dot(graph), to_facts(graph));
}

void list_resources(const Session& session) {
  Entries entries = inspect(session).entries;
  if (session.invocation.selectors.empty()) {
    std::erase_if(entries, [](const engine::Entry& entry) { return is_implicit(entry.resource.urn); });
  } else {
    entries = select(entries, session.invocation.selectors);
  }
  Array facts;
  std::vector<std::vector<std::string>> rows{{"NAME", "TYPE", "ID", "FLAGS"}};
  for (const auto& [id, resource] : entries) {
    facts.emplace_back(outline(resource));
    std::string flags;
    for (const Value& flag : flags_of(resource)) {
      flags.append(flags.empty() ? "" : ",").append(flag.as_string());
    }
    rows.push_back({printable(resource.urn.name()), printable(resource.urn.qualified_type()),
                    printable(resource.id.value_or("-")), flags});
  }
  session.report(table(rows, session.console.look()), facts);
}

void show_resources(const Session& session) {
  std::string text;
  Array facts;
  for (const auto& [id, resource] : select(inspect(session).entries, session.invocation.selectors)) {
    text += (text.empty() ? "" : "\n") + describe(resource, session.console.look());
    Map fields = particulars(resource);
    fields.set("inputs", resource.inputs);
    fields.set("outputs", resource.outputs);
    facts.emplace_back(std::move(fields));
  }
  session.report(text, facts);
}

void list_revisions(const Session& session) {
  session.workspace.require_stack();
  const engine::StackSummary summary = engine::summarize_stack(session.workspace.location()).value();
  Array facts;
  std::vector<std::vector<std::string>> rows{{"REVISION", "TIME", "MADE BY"}};
  for (const auto& [number, time, label] : summary.revisions) {
    facts.emplace_back(Map{{"label", label}, {"revision", number}, {"time", time}});
    rows.push_back({std::to_string(number), printable(time), printable(label)});
  }
  session.report(table(rows, session.console.look()), facts);
}

void export_state(const Session& session) {
  const Invocation& given = session.invocation;
  const Snapshot state = session.workspace.read(true, {.revision = given.revision});
  if (!state.in_flight.empty()) {
    session.console.tell(Severity::warning,
                         "`pulumi stack import` drops what is in flight. " + session.workspace.how_to_settle(state));
  }
  const Result<std::string> json = engine::export_deployment(
      state, {.passphrase = passphrase_from("PULUMI_CONFIG_PASSPHRASE"), .show_secrets = given.show_secrets});
  if (json.has_error()) {
    throw with_passphrase_hint(json.error());
  }
  deliver_export(session, json.value(), counted(state.entries.size(), "record"));
}

void deliver_export(const Session& session, std::string_view text, const std::string& contents) {
  const std::string& file = session.invocation.output_file;
  if (file.empty() || file == "-") {
    session.console.write(text);
    return;
  }
  replace_file(file, text);
  session.report(fmt::format("Wrote {} to {}.\n", contents, printable(file)), Map{{"file", file}});
}

}  // namespace costack::cli
