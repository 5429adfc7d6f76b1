#include "cli/project_file.hpp"

#include <memory>

#include <yaml.h>

#include "cli/files.hpp"
#include "engine/state/faults.hpp"

namespace costack::cli {
namespace {

constexpr int max_depth = 100;

std::string name_in(const std::filesystem::path& file) {
  const std::string text = read_file(file, 4);
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parser_owner(&parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  const auto refuse = [&file](const std::string& problem) {
    return Error::disclosed(Errc::invalid_argument, engine::shown(file.native()) + problem);
  };

  int depth = 0;
  bool at_key = true;  // Among the nodes at depth 1, keys and values take turns.
  bool after_name = false;
  for (;;) {
    yaml_event_t event;
    if (yaml_parser_parse(&parser, &event) == 0) {
      throw refuse(", line " + std::to_string(parser.problem_mark.line + 1) + ": " +
                   (parser.problem == nullptr ? "cannot be parsed" : parser.problem));
    }
    const std::unique_ptr<yaml_event_t, void (*)(yaml_event_t*)> event_owner(&event, yaml_event_delete);
    const bool scalar = event.type == YAML_SCALAR_EVENT;
    const std::string_view word =
        scalar ? std::string_view(reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length)
               : "";
    if (after_name && !word.empty()) {
      return std::string(word);
    }
    if (after_name || event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT ||
        (depth == 0 && event.type == YAML_SEQUENCE_START_EVENT)) {
      throw refuse(" must give the project's name, as in `name: app`");
    }
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) {
      --depth;
    } else if (depth == 1) {
      after_name = at_key && word == "name";
      at_key = !at_key;
    }
    if ((event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT) && ++depth > max_depth) {
      throw refuse(" nests more than 100 levels deep");
    }
  }
}

}  // namespace

std::optional<std::string> read_project_name(const std::filesystem::path& folder) {
  for (const char* extension : {".yaml", ".yml", ".json"}) {
    if (const std::filesystem::path file = (folder / "Pulumi").concat(extension); is_regular_file(file)) {
      return name_in(file);
    }
  }
  return std::nullopt;
}

}  // namespace costack::cli
