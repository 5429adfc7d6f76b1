#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <costack/program/context.hpp>
#include <costack/stack/errors.hpp>
#include <costack/stack/options.hpp>

#include "engine/state/record.hpp"
#include "rpc/loop.hpp"

namespace costack::differential {

using Strings = std::vector<std::string>;

enum class Engine { embedded, pulumi };
enum class Verb { preview, up, refresh, destroy };

/// How an operation went.
struct Seen {
  std::optional<Error> error{};
  Summary summary{};  ///< What the operation gave, or else what `Finished` told.
  bool complete = true;
  std::vector<Event> events{};
  Strings calls{};  ///< The journal of the provider of things.

  /// Sorted, each such as `create a`.
  [[nodiscard]] Strings steps() const;
  [[nodiscard]] std::string complaints() const;
};

[[nodiscard]] std::string read_file(const std::filesystem::path& file);
[[nodiscard]] std::string describe(const Step& step);
[[nodiscard]] Strings sorted(Strings lines);

/// A stack on one engine, with a world of things, in a scratch folder.
class Site {
 public:
  explicit Site(Engine engine);

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_.path(); }

  /// Starts an operation on `io`. `seen` is whole once `done` is called. Gives a way to cancel it.
  std::function<void()> start(boost::asio::io_context& io, Verb verb, const Program& program, RunOptions run,
                              Seen& seen, std::function<void()> done) const;
  /// `meanwhile` is called again and again, with the way to cancel.
  [[nodiscard]] Seen run(Verb verb, const Program& program, RunOptions run = {},
                         const std::function<void(const std::function<void()>& cancel)>& meanwhile = {}) const;
  [[nodiscard]] Result<Map> outputs() const;
  [[nodiscard]] Result<void> remove() const;

  /// Runs the Pulumi CLI on this stack, and gives what it printed. Throws if it fails.
  std::string pulumi(Strings arguments) const;  // NOLINT(modernize-use-nodiscard)
  /// The state, in Pulumi's deployment format.
  [[nodiscard]] std::string export_state() const;
  /// Makes the stack if it is missing.
  void import_state(const std::string& deployment) const;
  /// Quicker than an export, and without the secrets.
  [[nodiscard]] std::vector<engine::ResourceRecord> records() const;

  /// Each thing's id, and its contents.
  [[nodiscard]] std::map<std::string, std::string> objects() const;
  void put_object(const std::string& id, const std::optional<Map>& contents) const;
  /// Replaces the faults, which are such as `create-LABEL`.
  void set_faults(const Strings& faults) const;
  void copy_world(const Site& other) const;
  /// Every byte of the files here, but for the world's.
  [[nodiscard]] std::string stored_bytes() const;
  /// How many processes work here.
  [[nodiscard]] std::size_t processes() const;

  StackOptions options;
  bool destroys_with_program = false;

 private:
  [[nodiscard]] std::filesystem::path world() const { return folder() / "world"; }

  testing::TemporaryFolder folder_;
};

}  // namespace costack::differential
