#include "cli/project_file.hpp"

#include <algorithm>
#include <cctype>
#include <memory>

#include <yaml.h>

#include "cli/files.hpp"
#include "engine/state/faults.hpp"

namespace costack::cli {
namespace {

constexpr int max_depth = 100;

// Empty if the file has no text under that key.
std::string text_in(const std::filesystem::path& file, std::string_view key) {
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
  bool after_key = false;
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
    if (after_key && !word.empty()) {
      return std::string(word);
    }
    if (after_key || event.type == YAML_DOCUMENT_END_EVENT || event.type == YAML_STREAM_END_EVENT ||
        (depth == 0 && event.type == YAML_SEQUENCE_START_EVENT)) {
      return "";
    }
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) {
      --depth;
    } else if (depth == 1) {
      after_key = at_key && word == key;
      at_key = !at_key;
    }
    if ((event.type == YAML_MAPPING_START_EVENT || event.type == YAML_SEQUENCE_START_EVENT) && ++depth > max_depth) {
      throw refuse(" nests more than 100 levels deep");
    }
  }
}

std::optional<std::filesystem::path> project_file(const std::filesystem::path& folder) {
  for (const char* extension : {".yaml", ".yml", ".json"}) {
    if (std::filesystem::path file = (folder / "Pulumi").concat(extension); is_regular_file(file)) {
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> read_project_name(const std::filesystem::path& folder) {
  const std::optional<std::filesystem::path> file = project_file(folder);
  if (!file) {
    return std::nullopt;
  }
  std::string name = text_in(*file, "name");
  if (name.empty()) {
    throw Error::disclosed(Errc::invalid_argument,
                           engine::shown(file->native()) + " must give the project's name, as in `name: app`");
  }
  return name;
}

std::filesystem::path read_program_folder(const std::filesystem::path& folder) {
  const std::optional<std::filesystem::path> file = project_file(folder);
  const std::filesystem::path main = (folder / (file ? text_in(*file, "main") : "")).lexically_normal();
  return is_directory(main) && main.has_filename() ? main : main.parent_path();
}

std::string name_after_folder(const std::filesystem::path& folder) {
  std::string name = folder.filename();
  const auto is_foreign = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '_' && letter != '.';
  };
  std::ranges::replace_if(name, is_foreign, '-');
  name.erase(std::unique(name.begin(), name.end(), [](char a, char b) { return a == '-' && b == '-'; }), name.end());
  name.erase(0, name.find_first_not_of("-."));
  name.erase(name.find_last_not_of('-') + 1);
  return name;
}

}  // namespace costack::cli
