// The device as a JavaScript class. src/addon.ts gives its types.
#include <napi.h>

#include <system_error>

#include "device.h"
#include "host_heap.h"

namespace visionops {
namespace {

// Its own address tells this addon's objects of one type from all others, those of other addons included.
template <typename T>
const napi_type_tag kTag{0x7c1e5b0a94d3428fULL, reinterpret_cast<std::uintptr_t>(&kTag<T>)};

// The collector is told of the object's memory, so that large ones that nothing refers to do not pile up.
template <typename T>
Napi::Value wrap(Napi::Env env, std::shared_ptr<const T> object) {
  using Shared = std::shared_ptr<const T>;
  const auto release = [](Napi::Env env, Shared* shared) {
    std::int64_t total;
    napi_adjust_external_memory(env, -(*shared)->bytes(), &total);
    delete shared;
  };
  const auto handle = Napi::External<Shared>::New(env, new Shared(object), release);
  Napi::MemoryManagement::AdjustExternalMemory(env, object->bytes());
  handle.TypeTag(&kTag<T>);
  return handle;
}

template <typename T>
std::shared_ptr<const T> unwrap(Napi::Value value) {
  using Handle = Napi::External<std::shared_ptr<const T>>;
  if (!value.IsExternal() || !value.As<Handle>().CheckTypeTag(&kTag<T>)) refuse("the plan is none");
  return *value.As<Handle>().Data();
}

// No C++ exception gets past this.
template <typename Body>
auto with_coded_errors(Napi::Env env, const Body& body) try {
  return body();
} catch (const Napi::Error&) {
  throw;
} catch (...) {
  const Fault fault = current_fault();
  Napi::Error error = Napi::Error::New(env, fault.what());
  error.Set("code", fault.code);
  throw error;
}

Index integer_of(Napi::Value value, Index least, Index most) {
  const double number = value.IsNumber() ? value.As<Napi::Number>().DoubleValue() : -1;
  require(is_integer_within(number, least, most), "a number is out of range");
  return static_cast<Index>(number);
}

Device::Handle handle_of(Napi::Value value) { return integer_of(value, 0, UINT32_MAX); }

template <typename T>
std::span<T> elements_of(Napi::Value value, napi_typedarray_type type) {
  if (!value.IsTypedArray() || value.As<Napi::TypedArray>().TypedArrayType() != type)
    refuse("an array has the wrong type");
  auto array = value.As<Napi::TypedArrayOf<T>>();
  return {array.Data(), array.ElementLength()};
}

std::span<Device::Handle> handles_of(Napi::Value value) {
  return elements_of<Device::Handle>(value, napi_uint32_array);
}

Fields fields_of(Napi::Value given) {
  require(given.IsObject(), "the fields are no object");
  const Napi::Value words = given.As<Napi::Object>().Get("words");
  const Napi::Value numbers = given.As<Napi::Object>().Get("numbers");
  require(words.IsString(), "the fields have no words");
  return Fields::decode(elements_of<double>(numbers, napi_float64_array),
                        words.As<Napi::String>().Utf8Value());
}

class NativeDevice : public Napi::ObjectWrap<NativeDevice> {
 public:
  static Napi::Function define(Napi::Env env) {
    using Self = NativeDevice;
    return DefineClass(
        env, "NativeDevice",
        {method<&Self::facts>("facts"), method<&Self::memory>("memory"), method<&Self::alloc>("alloc"),
         method<&Self::free>("free"), method<&Self::write>("write"), method<&Self::copy>("copy"),
         method<&Self::clear>("clear"), method<&Self::kernels>("kernels"), method<&Self::plan>("plan"),
         method<&Self::run>("run"), method<&Self::sequence>("sequence"), method<&Self::replay>("replay"),
         method<&Self::cancel>("cancel"), method<&Self::time>("time"), method<&Self::read>("read"),
         method<&Self::fence>("fence"), method<&Self::take>("take"), method<&Self::close>("close")});
  }

  explicit NativeDevice(const Napi::CallbackInfo& args) : ObjectWrap(args) {
    with_coded_errors(Env(), [&] {
      require(args[1].IsFunction(), "the device has nobody to notify");
      const Fields settings = fields_of(args[0]);
      try {
        device_.emplace(open_engine(settings), [this] { notify_.NonBlockingCall(); });
      } catch (const std::system_error& error) {
        throw Fault("BACKEND_UNAVAILABLE",
                    std::string("could not start its threads (") + error.what() + "); ask for fewer");
      }
      notify_ = Notifier::New(Env(), args[1].As<Napi::Function>(), "visionops", 0, 1);
      notify_.Unref(Env());
      // Hooks run in reverse order, so the device's thread ends before the notifier does.
      napi_add_env_cleanup_hook(Env(), shut_down_hook, this);
    });
  }

  ~NativeDevice() override { shut_down(); }

 private:
  using Args = const Napi::CallbackInfo&;
  using Notifier = Napi::TypedThreadSafeFunction<>;
  using SharedPlan = std::shared_ptr<const Plan>;

  template <auto Method>
  static PropertyDescriptor method(const char* name) {
    return InstanceMethod<&NativeDevice::call<Method>>(name);
  }

  template <auto Method>
  auto call(Args args) {
    return with_coded_errors(Env(), [&] { return (this->*Method)(args); });
  }

  // Asked for after the arguments are read, since reading a property can run JavaScript that closes the
  // device.
  Device& device() {
    if (!device_) throw Fault("DISPOSED", "the device is closed");
    return *device_;
  }

  Napi::Value facts(Args) {
    Napi::Object result = Napi::Object::New(Env());
    for (const auto& fact : device().facts()) {
      std::visit([&](const auto& value) { result.Set(fact.first, value); }, fact.second);
    }
    return result;
  }

  Napi::Value memory(Args) {
    const Pool::Totals totals = device().memory();
    Napi::Object result = Napi::Object::New(Env());
    result.Set("cachedBytes", static_cast<double>(totals.cached));
    result.Set("peakBytes", static_cast<double>(totals.peak));
    return result;
  }

  Napi::Value alloc(Args args) {
    return Napi::Number::New(Env(), device().alloc(integer_of(args[0], 0, kMostBytes)));
  }
  void free(Args args) { device().free(handle_of(args[0])); }
  void copy(Args args) { device().copy(handle_of(args[0]), handle_of(args[1])); }
  void clear(Args args) { device().clear(handle_of(args[0])); }

  void write(Args args) {
    device().write(handle_of(args[0]), std::as_bytes(elements_of<std::uint8_t>(args[1], napi_uint8_array)));
  }

  Napi::Value kernels(Args) {
    // Copied first, since filling an array can run JavaScript.
    std::vector<std::string> ids;
    for (const Engine::Preparer& kernel : device().kernels()) ids.emplace_back(kernel.id);
    Napi::Array result = Napi::Array::New(Env());
    for (std::uint32_t i = 0; i < ids.size(); ++i) result.Set(i, ids[i]);
    return result;
  }

  // Gives the plan, or the reason why the kernel declines.
  Napi::Value plan(Args args) {
    const Fields description = fields_of(args[0]);
    const SharedPlan plan = device().plan(description);
    return plan->declined() ? Napi::String::New(Env(), *plan->declined()) : wrap(Env(), plan);
  }

  void run(Args args) { device().run(unwrap<Plan>(args[0]), handles_of(args[1])); }

  Napi::Value sequence(Args args) {
    require(args[0].IsArray(), "the plans are no array");
    const Napi::Array list = args[0].As<Napi::Array>();
    // First, since reading an item can run JavaScript that detaches the other arrays.
    std::vector<SharedPlan> plans;
    for (std::uint32_t i = 0; i < list.Length(); ++i) plans.push_back(unwrap<Plan>(list[i]));
    const std::span<double> places = elements_of<double>(args[3], napi_float64_array);
    for (const double bytes : places)
      require(is_integer_within(bytes, 0, kMostBytes), "a place is out of range");
    std::vector<Sequence::Temporary> temporaries;
    for (std::size_t i = 0; i + 1 < places.size(); i += 2)
      temporaries.push_back({static_cast<Index>(places[i]), static_cast<Index>(places[i + 1])});
    return wrap(Env(),
                std::make_shared<const Sequence>(device().settings(), plans, handles_of(args[1]),
                                                 integer_of(args[2], 0, Sequence::kMostGiven),
                                                 std::move(temporaries), integer_of(args[4], 0, kMostBytes)));
  }

  Napi::Value replay(Args args) {
    return Napi::Number::New(Env(), device().replay(unwrap<Sequence>(args[0]), handles_of(args[1])));
  }

  void cancel(Args args) { device().cancel(integer_of(args[0], 0, kMostBytes)); }

  void time(Args args) {
    device().time(unwrap<Sequence>(args[0]), handles_of(args[1]));
    expect_outcome();
  }

  void read(Args args) {
    device().read(handle_of(args[0]));
    expect_outcome();
  }

  void fence(Args) {
    device().fence();
    expect_outcome();
  }

  // The process stays alive only while something waits, so a script ends without closing its device.
  void expect_outcome() {
    if (awaited_++ == 0) notify_.Ref(Env());
  }

  // The copy is made here, so that no other thread ever holds a caller's array.
  void take(Args args) {
    const Device::Outcome outcome = device().take_outcome();
    if (--awaited_ == 0) notify_.Unref(Env());
    if (outcome.fault) throw *outcome.fault;
    if (!outcome.contents) return;
    const auto into = elements_of<std::uint8_t>(args[0], napi_uint8_array);
    if (std::ssize(into) != outcome.contents->memory.bytes()) {
      throw Fault("INVALID_ARGUMENT", "tensor.read: into was detached or resized during the read");
    }
    ask_for_huge_pages(std::as_writable_bytes(into));
    std::copy_n(outcome.contents->memory.data(), into.size(), std::as_writable_bytes(into).data());
  }

  void close(Args) { shut_down(); }

  static void shut_down_hook(void* self) { static_cast<NativeDevice*>(self)->shut_down(); }

  void shut_down() {
    if (!device_) return;
    device_.reset();
    if (!notify_) return;
    notify_.Abort();
    napi_remove_env_cleanup_hook(Env(), shut_down_hook, this);
  }

  Notifier notify_;
  std::optional<Device> device_;
  Index awaited_ = 0;
};

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  exports.Set("version", "visionops " VISIONOPS_VERSION);
  exports.Set("NativeDevice", NativeDevice::define(env));
  return exports;
}

}  // namespace

NODE_API_MODULE(visionops, initialise)

}  // namespace visionops
