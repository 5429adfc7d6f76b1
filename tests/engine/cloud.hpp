#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <boost/asio/deferred.hpp>
#include <boost/asio/post.hpp>

#include <costack/async.hpp>
#include <costack/value/rewrite.hpp>

#include "engine/state/stacks.hpp"
#include "stack/harness.hpp"

namespace costack::testing {

using Lines = std::vector<std::string>;

/// The objects of `Things`, and what it has been asked to do to them.
struct Cloud {
  std::map<std::string, Map> objects;
  Lines calls;                   ///< Such as `create a`, for the changes alone.
  std::set<std::string> faults;  ///< Calls that fail. With a `!` after it, one fails halfway; with a `?`, it is lost.
  std::function<void(const std::string& call)> on_call;
  int reads = 0;
  int plans = 0;
  int made = 0;
  int busy = 0;
  int busiest = 0;
};

/// The input `fixed` forces a replacement. An object with a `path` is named by it. Each `region` has its own objects.
class Things final : public Provider {
 public:
  Things(Cloud& cloud, asio::any_io_executor executor) : cloud_(&cloud), executor_(std::move(executor)) {}

  Output<Warnings> configure(ConfigureRequest request) override {
    const Value* region = request.config.find("region");
    region_ = region != nullptr && !region->is_unknown() ? region->unwrapped().as_string() : "";
    co_return Warnings();
  }

  Output<DiffReply> diff_config(DiffRequest request) override {
    const auto account = [](const Map& config) { return config.contains("account") ? config.at("account") : Value(); };
    DiffReply reply{.changed = request.inputs != request.prior_inputs};
    if (account(request.inputs) != account(request.prior_inputs)) {
      reply.replace.emplace_back();
    }
    co_return reply;
  }

  Output<CheckReply> check(CheckRequest request) override {
    if (const Value* invalid = request.inputs.find("invalid")) {
      co_return CheckReply{.failures = {{PropertyPath({"invalid"}), "is " + invalid->unwrapped().to_string()}}};
    }
    co_return CheckReply{.inputs = plain(request.inputs)};
  }

  Output<DiffReply> diff(DiffRequest request) override {
    ++cloud_->plans;
    if (request.prior) {
      request.prior_inputs = request.prior->outputs;
    }
    return Provider::diff(std::move(request));
  }

  Output<ChangeReply> create(CreateRequest request) override {
    const std::string fault = co_await begin("create " + std::string(request.urn.name()));
    const Value* path = request.inputs.find("path");
    const std::string id =
        path != nullptr ? std::string(path->as_string()) : fmt::format("{}-{}", request.urn.name(), ++cloud_->made);
    co_return put(id, request.inputs, fault);
  }

  Output<ChangeReply> update(UpdateRequest request) override {
    const std::string fault = co_await begin("update " + std::string(request.urn.name()));
    co_return put(*request.prior.id, request.inputs, fault);
  }

  Output<ChangeReply> remove(RemoveRequest request) override {
    const std::string fault = co_await begin("delete " + std::string(request.urn.name()));
    cloud_->objects.erase(region_ + *request.prior.id);
    if (!fault.empty()) {
      co_return Error(Errc::unavailable, "lost");
    }
    co_return ChangeReply{};
  }

  Output<ObjectReply> read(RefreshRequest request) override {
    ++cloud_->reads;
    co_return ObjectReply{.state = find(*request.prior.id)};
  }

  Output<ObjectReply> import_object(ImportRequest request) override {
    const std::optional<ObjectState> found = find(request.id);
    co_return ObjectReply{.state = found, .inputs = found ? found->outputs : Map()};
  }

  Output<FunctionReply> invoke(FunctionRequest request) override {
    co_return FunctionReply{.result = plain(request.arguments)};
  }

 protected:
  [[nodiscard]] bool can_update(std::string_view /*type*/, std::string_view property) const override {
    return property != "fixed" && property != "path";
  }

 private:
  /// Like a careless provider, it forgets what was secret.
  static Map plain(const Map& properties) {
    const Value stripped = strip_wrappers(properties);
    return stripped.as_object();
  }

  Output<std::string> begin(std::string call) {
    cloud_->calls.push_back(call);
    if (cloud_->on_call) {
      cloud_->on_call(call);
    }
    cloud_->busiest = std::max(cloud_->busiest, ++cloud_->busy);
    co_await asio::post(executor_, asio::deferred);
    --cloud_->busy;
    if (cloud_->faults.contains(call)) {
      co_return Error("refused");
    }
    co_return cloud_->faults.contains(call + "!") ? "!" : (cloud_->faults.contains(call + "?") ? "?" : "");
  }

  ChangeReply put(const std::string& id, const Map& inputs, const std::string& fault) {
    const Map& object = cloud_->objects[region_ + id] = plain(inputs);
    if (fault == "?") {
      throw Error(Errc::unavailable, "lost");
    }
    return {.state = ObjectState{id, object},
            .error = fault.empty() ? std::nullopt : std::optional(Error("half done: " + Value(object).to_string()))};
  }

  [[nodiscard]] std::optional<ObjectState> find(const std::string& id) const {
    const auto found = cloud_->objects.find(region_ + id);
    return found != cloud_->objects.end() ? std::optional(ObjectState{id, found->second}) : std::nullopt;
  }

  Cloud* cloud_;
  asio::any_io_executor executor_;
  std::string region_;
};

inline CustomResource thing(Context& ctx, const std::string& name, Properties inputs = {},
                            ResourceOptions options = {}) {
  return {ctx, "cloud:index:Thing", name, std::move(inputs), std::move(options)};
}

inline void nothing(Context& /*ctx*/) {}

inline Lines sorted(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

inline Lines lines_of(const std::vector<Step>& steps) {
  Lines lines;
  for (const Step& step : steps) {
    lines.push_back(fmt::format("{} {}", to_string(step.action), step.urn.name()));
  }
  return lines;
}

/// A stack of things.
struct CloudStack : Stacks {
  [[nodiscard]] Stack on(const std::string& name = "dev") { return {io.get_executor(), cloud_options(name)}; }

  [[nodiscard]] StackOptions cloud_options(const std::string& name = "dev") {
    StackOptions all = options(name);
    all.config = config;
    all.providers["cloud"] = [this](const asio::any_io_executor& executor, const std::optional<Parameterization>&) {
      return ready(std::shared_ptr<Provider>(std::make_shared<Things>(cloud, executor)));
    };
    cloud.calls.clear();
    return all;
  }

  /// The provider's calls. Throws if the update fails.
  Lines deploy(Program program, RunOptions how = {}) {
    static_cast<void>(up(on(), std::move(program), std::move(how)).value());
    static_cast<void>(state());
    return cloud.calls;
  }

  Error refusal(Program program, RunOptions how = {}) {
    const Watched<Summary>& run = up(on(), std::move(program), std::move(how));
    REQUIRE(run.result->has_error());
    static_cast<void>(state());
    return run.error();
  }

  Watched<Summary>& refresh(RunOptions how = {}) {
    Watched<Summary>& run = runs.emplace_back();
    on().async_refresh(run.watching(std::move(how)), run.token());
    return wait(run);
  }

  /// Throws if it does not load.
  [[nodiscard]] engine::Snapshot state() {
    const StackOptions own = options();
    return engine::read_state(engine::StackLocation::make(own.state_dir, own.project, own.name).value(),
                              engine::KeySource{.key_file = own.key_file})
        .value();
  }

  /// The names of the things that are recorded.
  [[nodiscard]] Lines recorded() {
    Lines names;
    for (const auto& [id, record] : state().entries) {
      if (record.type == "cloud:index:Thing") {
        names.emplace_back(record.urn.name());
      }
    }
    return sorted(names);
  }

  Cloud cloud;
  Map config;
};

}  // namespace costack::testing
