#include "module/config/variables.hpp"

#include "hcl/source/read.hpp"
#include "hcl/syntax/parse.hpp"
#include "module/config/files.hpp"
#include "module/config/text.hpp"

namespace costack::module {
namespace {

namespace fs = std::filesystem;

// Only the last that is given for a variable is evaluated.
struct Offer {
  hcl::SourcePtr source;
  hcl::ExpressionPtr expression{};  // Null if the whole source is the value, as text.
};

class Collector {
 public:
  Collector(const Module& root, const fs::path& folder, hcl::Diagnostics& diagnostics) noexcept
      : root_(root), folder_(folder), diagnostics_(diagnostics) {}

  void environment(std::string_view entry) {
    constexpr std::string_view prefix = "TF_VAR_";
    if (const std::size_t sign = entry.find('='); entry.starts_with(prefix) && sign != std::string_view::npos) {
      offer_text(entry.substr(prefix.size(), sign - prefix.size()), std::string(entry.substr(0, sign)),
                 entry.substr(sign + 1));
    }
  }

  void option(std::string_view text) {
    const std::size_t sign = text.find('=');
    const std::string_view name = text.substr(0, sign);
    if (sign == std::string_view::npos || !hcl::is_identifier(name)) {
      diagnostics_.add(hcl::error({}, "--var takes NAME=VALUE, with no space around the name"));
    } else if (!offer_text(name, "--var " + std::string(name), text.substr(sign + 1))) {
      diagnostics_.add(
          hcl::error({}, "--var sets " + hcl::quote(name) + ", which is not a declared variable", similar(name)));
    }
  }

  void folder() {
    const hcl::Checked<std::vector<std::string>> names = list_files(folder_, ".");
    if (!names) {
      return diagnostics_.add(names.error());
    }
    for (const std::string& name : names.value()) {
      if (name == "terraform.tfvars" || name == "terraform.tfvars.json") {
        file(name);
      }
    }
    for (const std::string& name : names.value()) {
      if (name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json")) {
        file(name);
      }
    }
  }

  void file(const std::string& name) {
    if (const hcl::Checked<void> read = read_file(name); !read) {
      diagnostics_.add(read.error());
    }
  }

  [[nodiscard]] VariableValues values() const {
    VariableValues all;
    for (const auto& [variable, offer] : offers_) {
      if (hcl::Checked<hcl::Value> value = value_of(*variable, offer)) {
        all[variable->name] = {std::move(value).value(),
                               offer.expression ? offer.expression->range : offer.source->all(), offer.source};
      } else {
        diagnostics_.add(value.error());
      }
    }
    return all;
  }

 private:
  bool offer_text(std::string_view name, std::string origin, std::string_view text) {
    const Variable* variable = root_.find_variable(name);
    if (variable != nullptr) {
      offers_[variable] = {hcl::Source::make_concealed(std::move(origin), std::string(text))};
    }
    return variable != nullptr;
  }

  hcl::Checked<void> read_file(const std::string& name) {
    BOOST_OUTCOME_TRY(const std::shared_ptr<hcl::Source> source, hcl::read_source(folder_ / name, name));
    source->conceal(source->all());
    const std::string_view text = std::string_view(source->text()).substr(source->line(1).begin);
    const bool json = name.ends_with(".json") || (!name.ends_with(".tfvars") && trimmed(text).starts_with('{'));
    BOOST_OUTCOME_TRY(const hcl::BodyPtr body, parse_body(*source, json, diagnostics_));
    for (const hcl::Attribute& attribute : hcl::only_attributes(*body, diagnostics_)) {
      if (const Variable* variable = root_.find_variable(attribute.name)) {
        offers_[variable] = {source, attribute.value};
      } else {
        diagnostics_.add(hcl::warning(attribute.name_range, hcl::quote(attribute.name) + " is not a declared variable",
                                      similar(attribute.name)));
      }
    }
    return success();
  }

  [[nodiscard]] std::string similar(std::string_view name) const {
    std::vector<std::string_view> names;
    names.reserve(root_.variables.size());
    for (const Variable& variable : root_.variables) {
      names.push_back(variable.name);
    }
    return hcl::suggest(name, names);
  }

  static hcl::Checked<hcl::Value> value_of(const Variable& variable, const Offer& offer) {
    if (offer.expression) {
      return constant_value(offer.expression, true);
    }
    if (!variable.typed || hcl::is_primitive(variable.type.type.kind())) {
      BOOST_OUTCOME_TRY(hcl::check_text(*offer.source));
      return hcl::Value::string(offer.source->text());
    }
    BOOST_OUTCOME_TRY(const hcl::ExpressionPtr expression, hcl::parse_expression(*offer.source));
    return constant_value(expression, true);
  }

  const Module& root_;
  const fs::path& folder_;
  hcl::Diagnostics& diagnostics_;
  std::map<const Variable*, Offer> offers_;
};

}  // namespace

VariableValues read_variables(const Module& root, const fs::path& folder, const VariableSources& sources,
                              hcl::Diagnostics& diagnostics) {
  Collector collector(root, folder, diagnostics);
  for (const std::string& entry : sources.environment) {
    collector.environment(entry);
  }
  collector.folder();
  for (const VariableOption& option : sources.options) {
    if (option.kind == VariableOption::Kind::file) {
      collector.file(option.text);
    } else {
      collector.option(option.text);
    }
  }
  return collector.values();
}

}  // namespace costack::module
