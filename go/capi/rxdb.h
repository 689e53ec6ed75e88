// The private ABI between the Go core and the Python package. build.py feeds this file to cffi.
#include <stdint.h>

#ifdef _WIN32
#define RXDB_API __declspec(dllexport)
#else
#define RXDB_API
#endif

// Starts an operation on a JSON request and returns the number of the call.
RXDB_API uint64_t rxdb_begin(char *operation, char *request);
// Waits for a call. The reply is JSON that holds "result" or "error", which end the call, or else "progress".
RXDB_API char *rxdb_wait(uint64_t call, int milliseconds);
RXDB_API void rxdb_cancel(uint64_t call);
RXDB_API void rxdb_free_reply(char *reply);
// Drops a handle that an operation returned.
RXDB_API void rxdb_release(uint64_t handle);

// True in a child forked after the library was loaded, where entering Go would hang.
RXDB_API int rxdb_forked(void);

// Takes the address of PyCapsule_GetPointer and returns the destructor for stream capsules.
RXDB_API void *rxdb_capsule_destructor(void *get_pointer);
RXDB_API const char *rxdb_capsule_name(void);
