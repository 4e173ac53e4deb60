package oodle

import (
	"bytes"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/windows"

	"xfmount/internal/fault"
)

// maxFileSize is fifty times that of the game's DLL.
const maxFileSize = 64 << 20

// trust accepts a file with one of the SHA-256 hashes, or a valid signature by signer.
type trust struct {
	hashes []string
	signer string
}

var gameTrust = trust{
	hashes: []string{"4f73be5d986b2b11e04fc29ebe478cd38c03d4d3e51da7de5f7d705ea0968eff"}, // game 2.31
	signer: "CD PROJEKT S.A.",
}

func (t trust) check(file *os.File, path string) error {
	hash := sha256.New()
	size, err := io.Copy(hash, io.LimitReader(file, maxFileSize+1))
	switch {
	case err != nil:
		return err
	case size > maxFileSize:
		return fault.OverLimitf("it is larger than %d MiB", maxFileSize>>20)
	case slices.Contains(t.hashes, hex.EncodeToString(hash.Sum(nil))):
		return nil
	}
	signer, err := signerOf(file, path)
	if err == nil && (signer.Subject.CommonName != t.signer || !slices.Equal(signer.Subject.Organization, []string{t.signer})) {
		err = fmt.Errorf("it is signed by %q, not by %s", signer.Subject, t.signer)
	}
	if err != nil {
		return fmt.Errorf("%w; verify the game's files in its launcher, or leave out --oodle", err)
	}
	return nil
}

// signerOf verifies the file's Authenticode signature, without the network.
func signerOf(file *os.File, path string) (*x509.Certificate, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	subject := &windows.WinTrustFileInfo{FilePath: name, File: windows.Handle(file.Fd())}
	subject.Size = uint32(unsafe.Sizeof(*subject))
	request := &windows.WinTrustData{
		UIChoice:                        windows.WTD_UI_NONE,
		RevocationChecks:                windows.WTD_REVOKE_NONE,
		UnionChoice:                     windows.WTD_CHOICE_FILE,
		FileOrCatalogOrBlobOrSgnrOrCert: unsafe.Pointer(subject),
		ProvFlags:                       windows.WTD_CACHE_ONLY_URL_RETRIEVAL,
	}
	request.Size = uint32(unsafe.Sizeof(*request))
	run := func(action uint32) error {
		request.StateAction = action
		return windows.WinVerifyTrustEx(windows.InvalidHWND, &windows.WINTRUST_ACTION_GENERIC_VERIFY_V2, request)
	}
	err = run(windows.WTD_STATEACTION_VERIFY)
	defer func() { _ = run(windows.WTD_STATEACTION_CLOSE) }()
	switch {
	case err == nil:
		return verifiedSigner(request.StateData)
	case errors.Is(err, windows.Errno(windows.TRUST_E_NOSIGNATURE)):
		return nil, errors.New("it is not signed")
	case errors.Is(err, windows.Errno(windows.TRUST_E_BAD_DIGEST)):
		return nil, errors.New("it was changed after it was signed")
	case errors.Is(err, windows.Errno(windows.CERT_E_UNTRUSTEDROOT)), errors.Is(err, windows.Errno(windows.CERT_E_CHAINING)):
		return nil, errUntrusted
	}
	return nil, fmt.Errorf("its signature is not valid: %w", err)
}

var errUntrusted = errors.New("its signature is not from an authority that Windows trusts")

// providerSigner is CRYPT_PROVIDER_SGNR, of which only the last field matters here.
type providerSigner struct {
	_     [7]uint64
	chain *windows.CertChainContext
}

// trustHelpers holds the two functions of wintrust.dll that x/sys lacks.
type trustHelpers struct {
	providerData func(state windows.Handle) uintptr
	signer       func(provider uintptr, index uint32, counterSigner int32, counterIndex uint32) *providerSigner
}

var helpers = sync.OnceValue(func() (h trustHelpers) {
	dll := windows.NewLazySystemDLL("wintrust.dll")
	purego.RegisterFunc(&h.providerData, dll.NewProc("WTHelperProvDataFromStateData").Addr())
	purego.RegisterFunc(&h.signer, dll.NewProc("WTHelperGetProvSignerFromChain").Addr())
	return h
})

// verifiedSigner returns the certificate of the signature that was verified.
func verifiedSigner(state windows.Handle) (*x509.Certificate, error) {
	signer := helpers().signer(helpers().providerData(state), 0, 0, 0)
	// Wine calls a signature valid whoever vouches for it, so look at its chain too.
	const broken = windows.CERT_TRUST_IS_UNTRUSTED_ROOT | windows.CERT_TRUST_IS_PARTIAL_CHAIN |
		windows.CERT_TRUST_IS_NOT_SIGNATURE_VALID | windows.CERT_TRUST_INVALID_BASIC_CONSTRAINTS
	if signer == nil || signer.chain == nil || signer.chain.TrustStatus.ErrorStatus&broken != 0 {
		return nil, errUntrusted
	}
	leaf := (*(*signer.chain.Chains).Elements).CertContext
	return x509.ParseCertificate(bytes.Clone(unsafe.Slice(leaf.EncodedCert, leaf.Length)))
}
