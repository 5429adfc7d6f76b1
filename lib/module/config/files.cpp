#include "module/config/files.hpp"

#include <algorithm>
#include <array>

#include "hcl/eval/evaluate.hpp"
#include "hcl/eval/references.hpp"
#include "hcl/source/read.hpp"
#include "hcl/syntax/parse.hpp"
#include "hcl/syntax/static.hpp"
#include "module/config/text.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;

// Empty if `name` is not that of a configuration file.
std::string_view extension_of(std::string_view name) noexcept {
  for (const std::string_view extension : {".tf", ".tf.json", ".tofu", ".tofu.json"}) {
    if (name.ends_with(extension) && !name.starts_with('.')) {
      return extension;
    }
  }
  return {};
}

bool starts_block(std::string_view line) noexcept {
  constexpr std::array<std::string_view, 9> openers{"variable \"", "resource \"", "data \"",  "module \"",  "output \"",
                                                    "provider \"", "check \"",    "locals {", "terraform {"};
  return std::any_of(openers.begin(), openers.end(), [&](std::string_view opener) { return line.starts_with(opener); });
}

// A file that does not parse cannot tell which of its values are secret, so this goes by the text around `place`.
bool may_be_secret(const hcl::Range& place, bool json, bool overrides) {
  const std::string_view text = place.source->text();
  std::size_t begin = place.source->line(1).begin;
  std::size_t end = text.size();
  for (const std::string_view line : split_at(text, '\n')) {
    if (const std::size_t at = line.data() - text.data(); !json && starts_block(line)) {
      (at <= place.begin ? begin : end) = at;
      if (at > place.begin) {
        break;
      }
    }
  }
  const std::string_view around = text.substr(begin, end - begin);
  const bool declares = json || around.starts_with("variable") || contains(around, "variable ");
  return (declares && (overrides || contains(around, "sensitive") || contains(around, "ephemeral"))) ||
         contains(place.source->line(place.start().line).text(), "sensitive(");
}

}  // namespace

hcl::Checked<std::vector<std::string>> list_files(const fs::path& folder, const fs::path& shown) {
  std::vector<std::string> names;
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != fs::directory_iterator();
       entry.increment(failure)) {
    if (std::error_code unreadable; !entry->is_directory(unreadable) && !entry->is_other(unreadable)) {
      names.push_back(entry->path().filename().string());
    }
  }
  if (failure) {
    return hcl::error({}, "cannot read the folder " + hcl::quote((shown == "." ? folder : shown).string()) + ": " +
                              failure.message());
  }
  std::sort(names.begin(), names.end());
  return names;
}

hcl::Checked<hcl::BodyPtr> parse_body(const hcl::Source& source, bool json, hcl::Diagnostics& warnings) {
  if (json) {
    return hcl::parse_json_file(source);
  }
  hcl::Trivia trivia;
  hcl::Checked<hcl::BodyPtr> body = hcl::parse_file(source, contains(source.text(), "\r") ? &trivia : nullptr);
  if (!trivia.crlf_heredocs.empty()) {
    warnings.add(
        hcl::warning(trivia.crlf_heredocs.front(), "this file has CRLF line endings, and its heredocs keep them",
                     "OpenTofu keeps them too. If the text should have LF endings, save the file with those."));
  }
  return body;
}

hcl::Checked<std::vector<File>> read_files(const fs::path& folder, const fs::path& shown, hcl::Diagnostics& warnings) {
  BOOST_OUTCOME_TRY(const std::vector<std::string> names, list_files(folder, shown));
  std::vector<File> files;
  hcl::Diagnostics errors;
  for (const std::string& name : names) {
    const std::string path = (shown / name).lexically_normal().string();
    const std::string_view extension = extension_of(name);
    if (extension.empty()) {
      if (!extension_of(lowered(name)).empty()) {
        warnings.add(hcl::warning({}, hcl::quote(path) + " is not read, as its extension is not in lower case"));
      }
      continue;
    }
    const bool json = extension.ends_with(".json");
    const std::string stem = name.substr(0, name.size() - extension.size());
    if (extension.starts_with(".tf") &&
        std::binary_search(names.begin(), names.end(), stem + (json ? ".tofu.json" : ".tofu"))) {
      continue;
    }
    const hcl::Checked<std::shared_ptr<hcl::Source>> source = hcl::read_source(folder / name, path);
    if (!source) {
      errors.add(source.error());
      continue;
    }
    const bool overrides = stem == "override" || stem.ends_with("_override");
    const hcl::Checked<hcl::BodyPtr> body = parse_body(*source.value(), json, warnings);
    if (body) {
      files.push_back({source.value(), body.value(), overrides});
      continue;
    }
    if (const hcl::Range place = body.error().front().range; place && may_be_secret(place, json, overrides)) {
      source.value()->conceal(source.value()->all());
    }
    errors.add(body.error());
  }
  if (!errors.empty()) {
    return errors;
  }
  return files;
}

void conceal(const hcl::Expression& expression) {
  if (expression.as<hcl::Traversal>() == nullptr || expression.as<hcl::Traversal>()->steps.empty()) {
    // The loader made the source, and shares it with no one until it is done.
    const_cast<hcl::Source*>(expression.range.source)->conceal(expression.range);
  }
}

hcl::Checked<hcl::Value> constant_value(const hcl::ExpressionPtr& expression, bool secret) {
  const hcl::ExpressionPtr verbatim = hcl::as_verbatim(expression);
  if (const std::vector<const hcl::Traversal*> names = hcl::references(*verbatim); !names.empty()) {
    return hcl::error(names.front()->range, "this must be a constant, so it cannot refer to anything",
                      "A string needs double quotes.");
  }
  if (const std::vector<const hcl::Call*> calls = hcl::calls(*verbatim); !calls.empty()) {
    return hcl::error(calls.front()->name_range, "this must be a constant, so it cannot call a function");
  }
  hcl::Checked<hcl::Value> value = hcl::evaluate(*verbatim, hcl::Bindings());
  if (!value && secret) {
    return hcl::error(value.error().front().range, "this cannot be evaluated",
                      "The cause is withheld, as the value may be a secret.");
  }
  return value;
}

}  // namespace costack::module
