#include "oracle/generator.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace costack::oracle {

Generator::Generator(std::uint64_t seed, Setting setting) : random_(seed) {
  std::ifstream grammar(ORACLE_DIR "/grammar.txt");
  std::string section;
  bool after_blank = false;
  for (std::string line; std::getline(grammar, line); after_blank = line.empty()) {
    if (after_blank && line.starts_with('[')) {
      section = line.substr(1, line.size() - 2);
    } else if ((line.starts_with('!') || line.starts_with('?')) && sections_.contains(section + ".leaf")) {
      for (std::size_t at = 0; line[0] == '!' && (at = line.find("\\n", at)) != std::string::npos;) {
        line.replace(at, 2, "\n");
      }
      if ((line[0] == '!') == (setting == Setting::module)) {
        sections_[section].push_back(line.substr(1));
      }
    } else if (!line.empty() && !line.starts_with("# ") && !section.empty()) {
      sections_[section].push_back(line);
    }
  }
  for (const auto& [name, alternatives] : sections_) {
    if (sections_.contains(name + ".leaf")) {
      sorts_.push_back(name);
      for (const std::string& form : alternatives) {
        forms_.push_back({name, form});
      }
    }
  }
  if (forms_.empty()) {
    throw std::runtime_error("the grammar cannot be read");
  }
}

std::string Generator::next_expression(const Names& names) {
  const Name& form = forms_[turn_++ % forms_.size()];
  return fill(form.text, form.sort, names, static_cast<int>(below(4)));
}

std::string Generator::expand(const std::string& section, const Names& names, int depth) {
  const auto leaves = sections_.find(section + ".leaf");
  if (leaves == sections_.end()) {
    return fill(pick(sections_.at(section)), section, names, depth - 1);
  }
  if (depth >= 0 && chance(1)) {
    return expand("any", names, depth - 1);
  }
  if (depth > 0 && chance(65)) {
    return fill(pick(sections_.at(chance(25) ? "*" : section)), section, names, depth - 1);
  }
  Names fitting;
  std::ranges::copy_if(names, std::back_inserter(fitting),
                       [&](const Name& name) { return name.sort == section || section == "any"; });
  const bool in_loop = !fitting.empty() && fitting.back().text.starts_with("a_");
  if (in_loop && chance(60)) {
    return fitting.back().text;
  }
  return !fitting.empty() && chance(35) ? pick(fitting).text : fill(pick(leaves->second), section, names, depth - 1);
}

std::string Generator::fill(std::string_view form, const std::string& sort, const Names& names, int depth) {
  const auto take_name = [&form] {
    std::string name(
        form.substr(0, form.starts_with('*') ? 1 : form.find_first_not_of("abcdefghijklmnopqrstuvwxyz_64")));
    form.remove_prefix(name.size());
    return name;
  };
  std::string text;
  for (std::size_t at = 0; (at = form.find('@')) != std::string_view::npos;) {
    text += form.substr(0, at);
    form.remove_prefix(at + 1);
    const std::string name = take_name();
    if (form.starts_with('^')) {
      form.remove_prefix(1);
      const std::string bound = take_name();
      Names more = names;
      more.push_back({bound, "a_" + bound});
      text += expand(name, more, depth);
    } else if (!name.empty()) {
      text += expand(name == "*" ? sort : name, names, depth);
    }
  }
  return text.append(form);
}

std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
  const char* text = std::getenv(variable);
  return text == nullptr ? otherwise : std::stoull(text);
}

}  // namespace costack::oracle
