// Package confirm writes and checks the operator's signed confirmation files, and
// keeps the operator's key.
package confirm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// Namespace keeps these signatures apart from any other made with the same key.
	Namespace = "corpus-confirmation"
	// DefaultLife is how long a confirmation lasts.
	DefaultLife = 24 * time.Hour

	format  = 1
	maxSize = 4 << 20
)

// The reasons why a file confirms nothing.
var (
	ErrMalformed = errors.New("is not a confirmation file")
	ErrUnsigned  = errors.New("is unsigned")
	ErrEdited    = errors.New("has been edited since it was signed")
	ErrForeign   = errors.New("is foreign")
	ErrExpired   = errors.New("has expired")
	ErrUsed      = errors.New("is already used")
	ErrStale     = errors.New("is stale: none of its actions is in the plan")
)

// Statement is what the operator signs: its compact JSON, in this order of fields.
type Statement struct {
	Format       int       `json:"format"`
	Organisation string    `json:"organisation"`
	Actions      []string  `json:"actions"`
	Expires      time.Time `json:"expires"`
}

func (s Statement) bytes() []byte {
	text, _ := json.Marshal(s) // Only a year past 9999 fails, and nil verifies as edited.
	return text
}

type signedStatement struct {
	Statement
	Signature string `json:"signature"`
}

// Confirmation is a statement whose signature has been verified.
type Confirmation struct {
	Statement
	Signer ssh.PublicKey
	// Digest identifies it, and File is its signed form.
	Digest string
	File   []byte
}

// Sign confirms the actions of one organisation.
func Sign(ctx context.Context, key Key, organisation string, actions []string, expires time.Time) (Confirmation, error) {
	statement := Statement{Format: format, Organisation: organisation, Actions: actions, Expires: expires.UTC().Truncate(time.Millisecond)}
	signature, err := key.sign(ctx, statement.bytes())
	if err != nil {
		return Confirmation{}, fmt.Errorf("sign the confirmation: %w", err)
	}
	return verify(signedStatement{statement, string(signature)})
}

// Parse reads a confirmation and verifies its signature. Whether it counts is for
// [Trust.Check] to say.
func Parse(r io.Reader) (Confirmation, error) {
	decoder := json.NewDecoder(transform.NewReader(io.LimitReader(r, maxSize), unicode.BOMOverride(transform.Nop)))
	var raw json.RawMessage
	var signed signedStatement
	err := decoder.Decode(&raw)
	if err == nil {
		err = json.Unmarshal(raw, &signed)
	}
	if err != nil {
		return Confirmation{}, fmt.Errorf("%w of up to %d MiB: %w", ErrMalformed, maxSize>>20, err)
	}
	if signed.Signature == "" {
		return Confirmation{}, ErrUnsigned
	}
	strict := json.NewDecoder(bytes.NewReader(raw))
	strict.DisallowUnknownFields()
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) || strict.Decode(&signed) != nil {
		return Confirmation{}, ErrEdited
	}
	return verify(signed)
}

func verify(signed signedStatement) (Confirmation, error) {
	signature, err := sshsig.Unarmor([]byte(signed.Signature))
	if err != nil || sshsig.Verify(bytes.NewReader(signed.bytes()), signature, signature.PublicKey, signature.HashAlgorithm, Namespace) != nil {
		return Confirmation{}, ErrEdited
	}
	if signed.Format != format {
		return Confirmation{}, fmt.Errorf("%w of format %d", ErrMalformed, format)
	}
	file, err := json.MarshalIndent(signed, "", "  ")
	digest := sha256.Sum256(append(signed.bytes(), signature.PublicKey.Marshal()...))
	return Confirmation{Statement: signed.Statement, Signer: signature.PublicKey, Digest: hex.EncodeToString(digest[:]), File: append(file, '\n')}, err
}

// Trust says whose confirmations count.
type Trust struct {
	Organisation string
	// Keys are public keys, each a line as in authorized_keys.
	Keys []string
}

// Trusts reports whether the key is one of the trusted.
func (t Trust) Trusts(key ssh.PublicKey) bool {
	return slices.ContainsFunc(t.Keys, func(line string) bool {
		trusted, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		return err == nil && bytes.Equal(trusted.Marshal(), key.Marshal())
	})
}

// Check returns the reason, if there is one, why a confirmation does not count now.
func (t Trust) Check(c Confirmation, now time.Time) error {
	switch {
	case c.Organisation != t.Organisation:
		return fmt.Errorf("%w: it was made for another organisation", ErrForeign)
	case !t.Trusts(c.Signer):
		return fmt.Errorf("%w: it is signed by the key %s, which is not trusted here", ErrForeign, ssh.FingerprintSHA256(c.Signer))
	case now.After(c.Expires):
		return fmt.Errorf("%w: it lasted until %s", ErrExpired, c.Expires.Format(time.RFC3339))
	}
	return nil
}
