#pragma once

#include <string>
#include <string_view>

namespace costack::hcl::functions {

/// A DEFLATE stream (RFC 1951) with the very bytes that OpenTofu's `base64gzip` holds. zlib's stream is as valid but
/// differs, and a changed `user_data` replaces a machine that OpenTofu made.
[[nodiscard]] std::string deflate_as_tofu(std::string_view input);

}  // namespace costack::hcl::functions
