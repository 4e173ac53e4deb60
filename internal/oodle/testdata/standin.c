// A stand-in for the game's Oodle DLL. It insists on the arguments that the
// real one needs, and knows one kind of stream: a single stored block.

#include <stdint.h>
#include <string.h>
#include <windows.h>

BOOL WINAPI DllMain(HINSTANCE dll, DWORD reason, void *reserved) {
	return SetEnvironmentVariableA("STAND_IN_RAN", "1");
}

__declspec(dllexport) int64_t OodleLZ_Decompress(const char *src, int64_t srcSize, char *dst, int64_t rawSize,
	int32_t fuzzSafe, int32_t checkCRC, int32_t verbosity, void *dictionary, int64_t dictionarySize,
	void *callback, void *callbackData, void *scratch, int64_t scratchSize, int32_t threadPhase) {
	if (fuzzSafe != 1 || threadPhase != 3 || checkCRC || verbosity || dictionary || dictionarySize ||
		callback || callbackData || scratch || scratchSize)
		return 0;
	if (srcSize != rawSize + 2 || memcmp(src, "\xCC\x06", 2))
		return 0;
	memcpy(dst, src + 2, rawSize);
	memset(dst + rawSize, '!', 64);
	return rawSize;
}

__declspec(dllexport) int64_t OodleLZ_Compress(int32_t compressor, const char *src, int64_t srcSize, char *dst,
	int32_t level, void *options, void *dictionary, void *longRangeMatcher, void *scratch, int64_t scratchSize) {
	if (compressor != 8 || level != 4 || options || dictionary || longRangeMatcher || scratch || scratchSize)
		return 0;
	memcpy(dst, "\xCC\x06", 2);
	memcpy(dst + 2, src, srcSize);
	return srcSize + 2;
}
