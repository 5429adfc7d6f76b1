#include "pulumi/call_window.hpp"

#include <algorithm>
#include <utility>

namespace costack::pulumi {

void CallWindow::call(std::string_view method, std::string request, rpc::Channel::ReplyHandler on_reply) {
  queue_.push_back({method, std::move(request), std::move(on_reply)});
  advance();
}

void CallWindow::widen(std::size_t width) {
  width_ = std::max(width_, width);
  advance();
}

void CallWindow::advance() {
  for (; in_flight_ < width_ && !queue_.empty(); queue_.pop_front()) {
    Queued& next = queue_.front();
    ++in_flight_;
    channel_->call(
        next.method, std::move(next.request),
        [self = shared_from_this(), on_reply = std::move(next.on_reply)](rpc::Status status, std::string reply) {
          --self->in_flight_;
          self->advance();
          on_reply(std::move(status), std::move(reply));
        });
  }
}

}  // namespace costack::pulumi
