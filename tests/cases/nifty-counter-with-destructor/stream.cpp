#include "stream.h"
#include <new>

static int users;
alignas(Stream) static char storage[sizeof(Stream)];
Stream &out = reinterpret_cast<Stream &>(storage);
Stream::Stream() : open(1) {}
Stream::~Stream() { open = 0; }
StreamInit::StreamInit() {
    if (users++ == 0) new (storage) Stream;
}
StreamInit::~StreamInit() {
    if (--users == 0) out.~Stream();
}
