#include "cli/state_writer.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>

#include <costack/async/runtime.hpp>

#include "engine/state/store.hpp"

namespace costack::cli {

struct StateWriter::Parts {
  explicit Parts(const engine::StackLocation& location) : store(runtime, location) {}

  template <class T>
  T wait(const Output<T>& output) {
    std::optional<Resolution<T>> end;
    output.async_wait([&end](Resolution<T> resolution) { end = std::move(resolution); });
    while (!end) {
      io.run_one();
    }
    return end->value();
  }

  boost::asio::io_context io{1};
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{io.get_executor()};
  Runtime runtime{io};
  engine::Store store;
};

StateWriter::StateWriter(const Session& session, std::string purpose, Missing missing)
    : parts_(std::make_unique<Parts>(session.workspace.location())) {
  if (missing == Missing::fail) {
    session.workspace.require_stack();
  }
  const engine::Opened opened = parts_->wait(parts_->store.open(
      {.key = session.workspace.key(), .create = missing == Missing::make, .purpose = std::move(purpose)}));
  for (const std::string& notice : opened.notices) {
    session.console.tell(Severity::info, notice);
  }
}

StateWriter::~StateWriter() = default;

engine::Snapshot StateWriter::load(const engine::LoadOptions& options) {
  return parts_->wait(parts_->store.load(options));
}

void StateWriter::write(engine::Change change) { parts_->wait(parts_->store.write(std::move(change))); }
void StateWriter::import(engine::Snapshot snapshot) { parts_->wait(parts_->store.import(std::move(snapshot))); }
void StateWriter::restore(std::int64_t revision) { parts_->wait(parts_->store.restore(revision)); }

void StateWriter::forget_before(std::int64_t revision) { parts_->wait(parts_->store.forget_before(revision)); }

}  // namespace costack::cli
