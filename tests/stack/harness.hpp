#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <list>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/io_context.hpp>
#include <catch2/catch.hpp>

#include <costack/program.hpp>
#include <costack/provider.hpp>
#include <costack/stack.hpp>
#include <costack/tofu_package.hpp>

#include "rpc/loop.hpp"

namespace costack::testing {

namespace asio = boost::asio;
namespace fs = std::filesystem;
using Catch::Contains;

inline Package peer(const std::string& name) {
  return tofu_package(name, "1.0.0", COSTACK_PEERS_DIR "/bin/terraform-provider-" + name);
}

inline std::string contents_of(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  return std::move(bytes).str();
}

/// The ids of the living processes that work in `folder`.
inline std::vector<int> processes_in(const fs::path& folder) {
  std::vector<int> ids;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc")) {
    if (std::error_code gone; fs::read_symlink(entry.path() / "cwd", gone) == folder) {
      ids.push_back(std::stoi(entry.path().filename()));
    }
  }
  return ids;
}

/// For what happens in another process or thread, with no event here.
template <class Done>
bool eventually(asio::io_context& io, Done done) {
  for (int round = 0; round < 30'000 && !done(); ++round) {
    io.restart();
    io.poll();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return done();
}

/// Its objects are only records. The create of one with the input `held` waits for `release`, or for `stop`.
class Notes final : public Provider {
 public:
  struct Desk {
    std::vector<Promise<bool>> held{};
    int stops = 0;

    void release(bool succeed = true) {
      for (const Promise<bool>& create : std::exchange(held, {})) {
        create.resolve(succeed);
      }
    }
  };

  explicit Notes(Desk& desk) : desk_(&desk) {}

  Output<ChangeReply> create(CreateRequest request) override {
    if (request.inputs.contains("refused")) {
      co_return Error("refused");
    }
    if (request.inputs.contains("held") && !co_await desk_->held.emplace_back().output()) {
      co_return Error("stopped");
    }
    co_return ChangeReply{.state = ObjectState{.id = std::string(request.urn.name()), .outputs = request.inputs}};
  }

  Output<ChangeReply> remove(RemoveRequest /*request*/) override { co_return ChangeReply{}; }

  Output<ObjectReply> import_object(ImportRequest request) override {
    co_return ObjectReply{.state = ObjectState{.id = request.id}, .inputs = Map()};
  }

  Output<void> stop() override {
    ++desk_->stops;
    desk_->release(false);
    co_return;
  }

 private:
  Desk* desk_;
};

inline CustomResource note(Context& ctx, const std::string& name, Properties inputs = {}) {
  return {ctx, "notes:index:Note", name, std::move(inputs)};
}

inline void one_note(Context& ctx) { ctx.output("id", note(ctx, "one").id()); }

/// An operation, and all that it has told.
template <class T>
struct Watched {
  RunOptions watching(RunOptions options) {
    options.on_event = [this, also = options.on_event](const Event& event) {
      events.push_back(event);
      if (also) {
        also(event);
      }
    };
    return options;
  }

  auto token() {
    return asio::bind_cancellation_slot(signal.slot(), [this](Result<T> given) { result = std::move(given); });
  }

  void cancel() { signal.emit(asio::cancellation_type::terminal); }

  template <class Kind>
  [[nodiscard]] std::vector<Kind> told() const {
    std::vector<Kind> found;
    for (const Event& event : events) {
      if (const Kind* const one = std::get_if<Kind>(&event)) {
        found.push_back(*one);
      }
    }
    return found;
  }

  [[nodiscard]] std::vector<std::string> messages(Severity severity) const {
    std::vector<std::string> texts;
    for (const Message& message : told<Message>()) {
      if (message.severity == severity) {
        texts.push_back(message.text);
      }
    }
    return texts;
  }

  /// Throws unless the last event, and only that, is `Finished`.
  [[nodiscard]] const Summary& finished() const {
    REQUIRE(told<Finished>().size() == 1);
    return std::get<Finished>(events.back()).summary;
  }

  [[nodiscard]] const T& value() const { return result.value().value(); }
  [[nodiscard]] const Error& error() const { return result.value().error(); }

  std::vector<Event> events;
  asio::cancellation_signal signal;
  std::optional<Result<T>> result;
};

/// Stacks in a scratch folder, on a context that the test's thread runs.
struct Stacks {
  Stacks() { fs::create_directory(work); }

  [[nodiscard]] StackOptions options(const std::string& name = "dev") {
    const ProviderFactory notes = [this](const asio::any_io_executor& /*executor*/,
                                         const std::optional<Parameterization>& /*package*/) {
      return ready(std::shared_ptr<Provider>(std::make_shared<Notes>(desk)));
    };
    return {.project = "shop",
            .name = name,
            .state_dir = folder.path() / "state",
            .key_file = folder.path() / "key",
            .directory = work,
            .environment = {{"AWS_EC2_METADATA_DISABLED", "true"},
                            {"CHECKPOINT_DISABLE", "1"},
                            {"PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"},
                            {"PULUMI_HOME", folder.path()},
                            {"PULUMI_SKIP_UPDATE_CHECK", "true"},
                            {"TMPDIR", folder.path()}},
            .providers = {{"notes", notes}}};
  }

  [[nodiscard]] Stack stack(const std::string& name = "dev") { return {io.get_executor(), options(name)}; }

  Watched<Summary>& start_up(Stack on, Program program, RunOptions how = {}) {
    Watched<Summary>& run = runs.emplace_back();
    on.async_up(std::move(program), run.watching(std::move(how)), run.token());
    return run;
  }

  template <class T>
  Watched<T>& wait(Watched<T>& run) {
    run_until(io, [&run] { return run.result.has_value(); });
    return run;
  }

  Watched<Summary>& up(Stack on, Program program, RunOptions how = {}) {
    return wait(start_up(std::move(on), std::move(program), std::move(how)));
  }

  Watched<Summary>& destroy(Stack on, RunOptions how = {}) {
    Watched<Summary>& run = runs.emplace_back();
    on.async_destroy(run.watching(std::move(how)), run.token());
    return wait(run);
  }

  Watched<Plan>& preview(Stack on, Program program, RunOptions how = {}) {
    Watched<Plan>& run = previews.emplace_back();
    on.async_preview(std::move(program), run.watching(std::move(how)), run.token());
    return wait(run);
  }

  /// Returns only if nothing is left that keeps the context busy.
  void run_out() {
    io.restart();
    io.run();
  }

  [[nodiscard]] std::size_t processes() const { return processes_in(work).size(); }

  TemporaryFolder folder;
  fs::path work = folder.path() / "work";
  std::list<Watched<Summary>> runs;
  std::list<Watched<Plan>> previews;
  Notes::Desk desk;
  asio::io_context io;
};

}  // namespace costack::testing
