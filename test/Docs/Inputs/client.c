// The client of bundled-driver.md. It succeeds only on the bundled driver.

#include <level_zero/ze_api.h>

int main(void) {
  uint32_t Count = 1;
  ze_driver_handle_t Driver = 0;
  ze_api_version_t Version = 0;
  return zeInit(0) || zeDriverGet(&Count, &Driver) ||
         zeDriverGetApiVersion(Driver, &Version) ||
         Version != ZE_MAKE_VERSION(1, 14);
}
