// Runs calls that arrive on standard input, so that the kernels can be tested under an emulator, without
// Node. emulated-backend.ts is the other end. Every message is a length and that many bytes.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "addon/native/engine.h"

namespace visionops {
namespace {

std::string receive() {
  std::uint32_t length;
  if (std::fread(&length, sizeof length, 1, stdin) != 1) std::exit(0);
  std::string bytes(length, '\0');
  if (std::fread(bytes.data(), 1, length, stdin) != length) std::exit(1);
  return bytes;
}

void send(const void* bytes, std::uint32_t length) {
  std::fwrite(&length, sizeof length, 1, stdout);
  std::fwrite(bytes, 1, length, stdout);
  std::fflush(stdout);
}

Fields receive_fields() {
  const std::string bytes = receive();
  std::vector<double> numbers(bytes.size() / sizeof(double));
  std::memcpy(numbers.data(), bytes.data(), bytes.size());
  return Fields::decode(numbers, receive());
}

// The fields, then every buffer. The answer is every buffer again.
void serve_call(Engine& engine) {
  const auto plan = engine.plan(receive_fields());
  if (plan->declined()) throw Fault("NO_KERNEL", *plan->declined());
  std::vector<std::shared_ptr<Buffer>> buffers(plan->tensors().size());
  for (auto& buffer : buffers) {
    const std::string bytes = receive();
    buffer = std::make_shared<Buffer>(
        Buffer{std::ssize(bytes), std::make_shared<Contents>(engine.pool(), bytes.size())});
    std::ranges::copy(std::as_bytes(std::span(bytes)), buffer->contents->memory.data());
  }
  engine.check(*plan, buffers);
  engine.run(*plan, buffers);
  for (const auto& buffer : buffers) send(buffer->contents->memory.data(), buffer->bytes);
}

}  // namespace
}  // namespace visionops

int main() {
  const auto engine = visionops::open_engine(
      {{{"instructionSet", ""}, {"threads", 2.0}, {"memoryLimit", 0x1p30}, {"guarded", 1.0}}});
  const std::string name = std::get<std::string>(engine->facts().at("isa"));
  visionops::send(name.data(), name.size());
  std::string ids;
  for (const auto& kernel : engine->kernels()) ids.append(kernel.id).append(" ");
  visionops::send(ids.data(), ids.size());
  while (true) visionops::serve_call(*engine);
}
