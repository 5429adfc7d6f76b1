#include "engine/state/cipher.hpp"

#include <algorithm>
#include <climits>
#include <memory>

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <costack/async/error.hpp>

namespace costack::engine {
namespace {

constexpr std::size_t tag_size = 16;

const unsigned char* in(std::string_view bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
unsigned char* out(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

int length(std::string_view bytes) {
  if (bytes.size() > INT_MAX / 2) {
    throw Error::disclosed(Errc::limit_exceeded, "a secret or a byte string may hold at most 1 GiB");
  }
  return static_cast<int>(bytes.size());
}

void require(bool succeeded) {
  if (!succeeded) {
    throw Error::disclosed(Errc::failed, "OpenSSL failed");
  }
}

using CipherContext = std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)>;

// Runs `input` through the cipher into `output`, and leaves the tag to the caller.
CipherContext transform(bool encrypt, const unsigned char* key, std::string_view nonce, std::string_view input,
                        unsigned char* output) {
  CipherContext context(EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free);
  require(context && EVP_CipherInit_ex(context.get(), EVP_aes_256_gcm(), nullptr, key, in(nonce), encrypt) == 1);
  int written = 0;
  require(input.empty() || EVP_CipherUpdate(context.get(), output, &written, in(input), length(input)) == 1);
  return context;
}

bool finish(const CipherContext& context) {
  std::array<unsigned char, EVP_MAX_BLOCK_LENGTH> nothing{};
  int written = 0;
  return EVP_CipherFinal_ex(context.get(), nothing.data(), &written) == 1;
}

}  // namespace

Cipher::Cipher(std::string_view key) {
  require(key.size() == key_size);
  std::copy_n(in(key), key_size, key_.begin());
}

Cipher Cipher::from_passphrase(std::string_view passphrase, std::string_view salt, int rounds) {
  Cipher cipher;
  require(PKCS5_PBKDF2_HMAC(reinterpret_cast<const char*>(in(passphrase)), length(passphrase), in(salt), length(salt),
                            rounds, EVP_sha256(), key_size, cipher.key_.data()) == 1);
  return cipher;
}

Cipher::~Cipher() { OPENSSL_cleanse(key_.data(), key_.size()); }

std::string Cipher::seal(std::string_view plain) const {
  std::string sealed = random_bytes(nonce_size);
  sealed.resize(nonce_size + plain.size() + tag_size);
  unsigned char* const body = out(sealed) + nonce_size;
  const CipherContext context = transform(true, key_.data(), sealed, plain, body);
  require(finish(context) &&
          EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_GET_TAG, tag_size, body + plain.size()) == 1);
  return sealed;
}

std::optional<std::string> Cipher::open(std::string_view sealed) const {
  if (sealed.size() < nonce_size + tag_size) {
    return std::nullopt;
  }
  std::string plain(sealed.size() - nonce_size - tag_size, '\0');
  std::string tag(sealed.substr(sealed.size() - tag_size));
  const CipherContext context =
      transform(false, key_.data(), sealed, sealed.substr(nonce_size, plain.size()), out(plain));
  require(EVP_CIPHER_CTX_ctrl(context.get(), EVP_CTRL_GCM_SET_TAG, tag_size, tag.data()) == 1);
  return finish(context) ? std::optional(std::move(plain)) : std::nullopt;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  require(RAND_bytes(out(bytes), length(bytes)) == 1);
  return bytes;
}

std::string sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  require(SHA256(in(bytes), bytes.size(), out(digest)) != nullptr);
  return digest;
}

std::string hmac_sha256(std::string_view key, std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  require(HMAC(EVP_sha256(), in(key), length(key), in(bytes), bytes.size(), out(digest), nullptr) != nullptr);
  return digest;
}

}  // namespace costack::engine
