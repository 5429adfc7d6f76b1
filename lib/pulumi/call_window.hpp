#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <string_view>

#include "rpc/channel.hpp"

namespace costack::pulumi {

/// Keeps at most `width` calls in flight on a channel, and the rest in a queue, in order.
/// No call that goes through it may be one that a call in flight waits for.
class CallWindow : public std::enable_shared_from_this<CallWindow> {
 public:
  CallWindow(std::shared_ptr<rpc::Channel> channel, std::size_t width) : channel_(std::move(channel)), width_(width) {}

  /// `method` must outlive the call.
  void call(std::string_view method, std::string request, rpc::Channel::ReplyHandler on_reply);
  void widen(std::size_t width);

 private:
  struct Queued {
    std::string_view method;
    std::string request;
    rpc::Channel::ReplyHandler on_reply;
  };

  void advance();

  std::shared_ptr<rpc::Channel> channel_;
  std::size_t width_;
  std::size_t in_flight_ = 0;
  std::deque<Queued> queue_;
};

}  // namespace costack::pulumi
