#pragma once

#include <string>
#include <string_view>

#include <catch2/catch.hpp>

#include "hcl/syntax/folder.hpp"
#include "module/config/configuration.hpp"

namespace costack::testing {

/// A folder of files, given as one text in which a line `--- NAME` starts a file. What comes before any is main.tf.
class Project : public Folder {
 public:
  explicit Project(std::string_view files) { add(files); }

  void add(std::string_view files) const {
    for (std::string name = "main.tf";;) {
      const std::size_t end = files.starts_with("--- ") ? 0 : files.find("\n--- ");
      if (end != 0) {
        write(name, std::string(files.substr(0, end)) + '\n');
      }
      if (end == std::string_view::npos) {
        return;
      }
      files.remove_prefix(files.find("--- ", end) + 4);
      name = files.substr(0, files.find('\n'));
      files.remove_prefix(name.size() + 1);
    }
  }

  /// Throws if it does not load.
  [[nodiscard]] std::shared_ptr<const module::Configuration> load(module::LoadOptions options = {}) const {
    return attempt(std::move(options)).value();
  }

  /// Empty if it loads.
  [[nodiscard]] std::string errors(module::LoadOptions options = {}) const {
    const auto loaded = attempt(std::move(options));
    return loaded ? "" : hcl::render(loaded.error());
  }

 private:
  [[nodiscard]] hcl::Checked<std::shared_ptr<const module::Configuration>> attempt(module::LoadOptions options) const {
    options.cache = path() / ".cache";
    return module::load(path(), options);
  }
};

}  // namespace costack::testing
