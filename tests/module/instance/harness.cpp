#include "harness.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>

#include <boost/asio/io_context.hpp>

#include <costack/async/runtime.hpp>
#include <costack/async/values.hpp>

#include "hcl/syntax/parse.hpp"

namespace costack::module::testing {
namespace {

using hcl::Value;

bool is_named(const Value& config, std::string_view wanted) {
  const Value* name = config.find("name");
  return name != nullptr && name->is_present() && name->as_string() == wanted;
}

class RecordingHost final : public Host, public OutlivesItsCoroutines {
 public:
  RecordingHost(const Setup& setup, Outcome& outcome) : setup_(setup), outcome_(outcome), random_(setup.seed) {}

  /// Gives one of the answers that are held back. False if there is none.
  bool release() {
    if (held_.empty()) {
      return false;
    }
    std::swap(held_[random_() % held_.size()], held_.back());
    held_.back().resolve();
    held_.pop_back();
    return true;
  }

  Output<ProviderSchemaPtr> schema(const ProviderSource& source) override {
    if (source.type != "test") {
      throw Error::disclosed(Errc::not_found, "it is not installed");
    }
    return turn().apply(test_schema);
  }

  Output<ProviderId> configure(ProviderRequest request) override {
    const std::string name = (request.module.empty() ? "" : to_string(request.module) + ".") +
                             to_string(ProviderName{request.source.type, request.alias}) + to_string(request.key);
    CHECK(outcome_.providers.emplace(name, request.config).second);
    providers_.push_back(name);
    const ProviderId id = providers_.size() - 1;
    co_await turn();
    co_return id;
  }

  Output<Value> resource(ResourceRequest request) override {
    const std::string address = to_string(request.address);
    const auto [entry, is_new] = outcome_.resources.try_emplace(address, record(request));
    CHECK(is_new);
    Dependencies own;
    if (request.address.mode == ResourceMode::managed) {
      own = Dependencies(static_cast<DependencyId>(outcome_.numbered.size()));
      outcome_.numbered.push_back(address);
    }
    co_await turn();
    co_await ready(0, {.dependencies = own});
    if (is_named(request.config, "fail")) {
      co_return Error::disclosed(Errc::resource_failed, "cannot make " + address);
    }
    if (setup_.purpose != Purpose::deploy || is_named(request.config, "skip")) {
      co_return unknown<Value>();
    }
    std::vector<Value> attributes(request.config.elements().begin(), request.config.elements().end());
    attributes[*request.type.find("id")] =
        setup_.preview ? Value::unknown(hcl::Type::string()) : Value::string(address);
    if (const std::optional<std::size_t> token = request.type.find("token")) {
      attributes[*token] = Value::null(hcl::Type::string());
    }
    const Value self = request.config.with_elements(std::move(attributes)).marked({.origins = own});
    for (const Provisioner& provisioner : request.block->provisioners) {
      const Value arguments = co_await request.provisioner_arguments(provisioner, self);
      entry->second.commands.push_back(json_of(*arguments.find("command")));
    }
    answered_.push_back(address);
    co_return self;
  }

  Output<Value> call(FunctionRequest request) override {
    std::string glued;
    for (const Value& argument : request.arguments) {
      glued += argument.as_string();
    }
    outcome_.calls.push_back(providers_.at(request.provider) + ":" + glued);
    co_await turn();
    if (glued.starts_with("fail")) {
      co_return Error::disclosed(Errc::failed, "cannot glue " + glued);
    }
    co_return Value::string(glued);
  }

  void defer(const Deferral& deferral) override { outcome_.deferred.push_back(to_string(deferral.address)); }
  bool is_preview() override { return outcome_.asked_phase = true, setup_.preview; }
  void warn(const hcl::Diagnostic& warning) override { outcome_.warnings.push_back(hcl::render(warning)); }
  void fail(const Error& error) override { outcome_.errors.emplace_back(error.what()); }

 private:
  Output<void> turn() { return setup_.seed == 0 ? ready() : held_.emplace_back().output(); }

  [[nodiscard]] Asked record(const ResourceRequest& request) const {
    Asked asked{.config = request.config,
                .provider = providers_.at(request.provider),
                .after = outcome_.named(request.after),
                .read_after = outcome_.named(request.read_after),
                .answered = answered_.size() < 100 ? answered_ : Strings(),
                .import_id = request.import_id};
    for (const TriggerValue& trigger : request.triggers) {
      asked.triggers.push_back(outcome_.named(trigger.instances));
    }
    return asked;
  }

  const Setup& setup_;
  Outcome& outcome_;
  std::minstd_rand random_;
  std::vector<Promise<void>> held_;
  Strings providers_;
  Strings answered_;
};

std::shared_ptr<const Configuration> load_files(const Files& files) {
  std::string folder = (std::filesystem::temp_directory_path() / "costack-instance-XXXXXX").string();
  REQUIRE(::mkdtemp(folder.data()) != nullptr);
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  const auto loaded = load(folder, {.variables = VariableSources{}});
  std::filesystem::remove_all(folder);
  return loaded.value();
}

void collect_outputs(const Evaluation& evaluation, const Module& root, Outcome& outcome) {
  for (const OutputBlock& block : root.outputs) {
    evaluation.output(block.name).async_wait([&outcome, name = block.name](const Resolution<Value>& end) {
      CHECK_FALSE(end.secret());
      if (end.failed()) {
        CHECK(std::ranges::count(outcome.errors, end.error().what()) == 1);
      } else {
        outcome.outputs[name] = end.value();
        outcome.outputs_after[name] = outcome.named(end.dependencies());
      }
    });
  }
}

}  // namespace

std::string json_of(const Value& value) {
  if (value.is_concealed()) {
    return "{\"!\":" + json_of(value.unmarked()) + "}";
  }
  if (!value.is_present() || !has_elements(value.kind())) {
    return value.is_unknown() ? "\"?\"" : value.is_null() ? "null" : value.to_string();
  }
  std::string parts;
  for (std::size_t position = 0; position < value.size(); ++position) {
    parts += position == 0 ? "" : ",";
    parts += is_mapping(value.kind()) ? "\"" + value.keys()[position].str() + "\":" : "";
    parts += json_of(value.elements()[position]);
  }
  return is_mapping(value.kind()) ? "{" + parts + "}" : "[" + parts + "]";
}

std::string Outcome::json(const std::string& output) const {
  return outputs.contains(output) ? json_of(outputs.at(output)) : "no value";
}

Strings Outcome::addresses() const {
  Strings all;
  for (const auto& [address, asked] : resources) {
    all.push_back(address);
  }
  return all;
}

Strings Outcome::named(const Dependencies& dependencies) const {
  Strings names;
  for (const DependencyId id : dependencies.ids()) {
    names.push_back(id < numbered.size() ? numbered[id] : "#" + std::to_string(id));
  }
  std::ranges::sort(names);
  return names;
}

Outcome run(const Files& files, const Setup& setup) {
  const std::shared_ptr<const Configuration> configuration = load_files(files);
  Outcome outcome{.answers = Strings(setup.expressions.size())};
  std::vector<hcl::SourcePtr> sources;
  std::optional<bool> clean;
  boost::asio::io_context io;
  std::optional<Runtime> runtime(io);
  const auto host = std::make_shared<RecordingHost>(setup, outcome);

  runtime->spawn([&] {
    EvaluationOptions options{.purpose = setup.purpose};
    if (setup.before) {
      setup.before(options);
    }
    const Evaluation evaluation(*runtime, configuration, host, std::move(options));
    evaluation.done().async_wait([&clean](const Resolution<void>& end) { clean = end.known(); });
    collect_outputs(evaluation, *configuration->root.module, outcome);
    for (std::string& answer : outcome.answers) {
      const auto& source = sources.emplace_back(hcl::Source::make("line", setup.expressions[sources.size()]));
      evaluation.evaluate(hcl::parse_expression(*source).value()).apply([&answer](const hcl::Checked<Value>& result) {
        answer = result.has_value() ? json_of(result.value()) : "error: " + result.error().front().message;
      });
    }
    if (setup.during) {
      setup.during(evaluation);
    }
  });
  std::size_t answers = 0;
  do {
    io.restart();
    io.poll();
  } while (answers++ != setup.most_answers && host->release());

  for (const Error& unhandled : runtime->take_errors()) {
    FAIL_CHECK(unhandled.describe());
  }
  if (setup.most_answers) {
    runtime.reset();
    io.restart();
    io.poll();
  }
  REQUIRE(clean.has_value());
  outcome.clean = *clean;
  CHECK(outcome.clean == (outcome.errors.empty() && !setup.most_answers));
  CHECK(host.use_count() == 1);
  return outcome;
}

Outcome succeed(const Files& files, const Setup& setup) {
  Outcome outcome = run(files, setup);
  REQUIRE(outcome.errors == Strings());
  return outcome;
}

std::string only_error(const Files& files, const Setup& setup) {
  const Outcome outcome = run(files, setup);
  CAPTURE(outcome.errors);
  REQUIRE(outcome.errors.size() == 1);
  return outcome.errors.front();
}

}  // namespace costack::module::testing
