#include "sandbox.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <fmt/core.h>

#include "e2e/session.hpp"

namespace costack::packaging {

namespace fs = std::filesystem;

Sandbox::Sandbox() {
  std::string name = fs::temp_directory_path() / "costack-packaging.XXXXXX";
  REQUIRE(::mkdtemp(name.data()) != nullptr);
  root = fs::canonical(name);
  folder = root / "work";
  fs::create_directory(folder);
  fs::create_directory(root / "backend");
  link(root / "bin/pulumi", "pulumi");
  const char* const path = std::getenv("PATH");
  environment = {{"PATH", fmt::format("{}/bin:{}/bin:{}", root.string(), BINARY_DIR, path != nullptr ? path : "")},
                 {"HOME", root / "home"},
                 {"TMPDIR", root},
                 {"USER", "tester"},
                 {"PULUMI_BACKEND_URL", "file://" + (root / "backend").string()},
                 {"PULUMI_CONFIG_PASSPHRASE", "packaging"},
                 {"PULUMI_SKIP_UPDATE_CHECK", "true"},
                 {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                 {"PULUMI_DISABLE_REGISTRY_RESOLVE", "true"},
                 {"AWS_EC2_METADATA_DISABLED", "true"},
                 {"CHECKPOINT_DISABLE", "1"}};
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::remove_all(root, ignored);
}

std::string Sandbox::run(const Strings& command, int status) const {
  e2e::Invocation invocation{{"/usr/bin/env"}, {}, folder, root / "output", std::chrono::minutes(10)};
  invocation.arguments.insert(invocation.arguments.end(), command.begin(), command.end());
  for (const auto& [name, value] : environment) {
    invocation.environment.push_back(fmt::format("{}={}", name, value));
  }
  const int ended = e2e::run_in_session(std::move(invocation));
  std::string printed = read(root / "output");
  CAPTURE(command);
  INFO(printed.substr(0, 20'000));
  REQUIRE(ended == status);
  return printed;
}

void Sandbox::write(const fs::path& file, std::string_view text) const {
  fs::create_directories((folder / file).parent_path());
  REQUIRE((std::ofstream(folder / file) << text).flush().good());
}

std::string Sandbox::read(const fs::path& file) const {
  std::ostringstream text;
  text << std::ifstream(folder / file).rdbuf();
  return std::move(text).str();
}

bool Sandbox::has(const fs::path& file) const { return fs::exists(folder / file); }

void Sandbox::link(const fs::path& file, const std::string& peer) const {
  REQUIRE(fs::exists(peers / peer));
  fs::create_directories((folder / file).parent_path());
  fs::create_symlink(peers / peer, folder / file);
}

std::string shop_schema(const Strings& resources, const std::string& property, const std::string& type) {
  std::string entries;
  for (const std::string& resource : resources) {
    entries += fmt::format(R"({}"shop:{}": {{"inputProperties": {{"{}": {{{}}}}}}})", entries.empty() ? "" : ", ",
                           resource, property, type);
  }
  return R"({"name": "shop", "version": "1.0.0", "resources": {)" + entries + "}}";
}

}  // namespace costack::packaging
