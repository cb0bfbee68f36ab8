package confirm

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"corpus/internal/project"

	"github.com/gofrs/flock"
	"github.com/hiddeco/sshsig"
	"golang.org/x/crypto/ssh"
)

const keyComment = "corpus operator"

// Key is the operator's key: the files operator_key and operator_key.pub in a folder.
// With only the second, the private half is in ssh-agent.
type Key struct{ Dir string }

// Protection is how a new key's private half is kept.
type Protection string

// The protections.
const (
	Plain      Protection = "plain"
	Passphrase Protection = "passphrase"
	Hardware   Protection = "hardware"
)

func (k Key) private() string { return filepath.Join(k.Dir, "operator_key") }
func (k Key) public() string  { return k.private() + ".pub" }

// Line returns a public key as a line of authorized_keys, without a comment.
func Line(key ssh.PublicKey) string { return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))) }

// Public returns the public half. The error wraps [fs.ErrNotExist] if there is no key yet.
func (k Key) Public() (ssh.PublicKey, error) {
	if signer, err := k.signer(); err == nil {
		return signer.PublicKey(), nil
	}
	return readPublic(k.public())
}

func readPublic(path string) (ssh.PublicKey, error) {
	line, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	key, _, _, _, err := ssh.ParseAuthorizedKey(line)
	if err != nil {
		return nil, fmt.Errorf("%s is not an SSH public key: %w", path, err)
	}
	return key, nil
}

func (k Key) signer() (ssh.Signer, error) {
	text, err := os.ReadFile(k.private())
	if err != nil {
		return nil, err
	}
	return ssh.ParsePrivateKey(text)
}

// Ensure returns the public half, making a plain key on first use.
func (k Key) Ensure() (ssh.PublicKey, error) {
	if key, err := k.Public(); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := os.MkdirAll(k.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(k.Dir, "key.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()
	if _, err := os.Stat(k.private()); errors.Is(err, fs.ErrNotExist) {
		if err := k.generate(); err != nil {
			return nil, fmt.Errorf("make the operator's key: %w", err)
		}
	}
	return k.Public()
}

func (k Key) generate() error {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	block, blockErr := ssh.MarshalPrivateKey(private, keyComment)
	public, publicErr := ssh.NewPublicKey(private.Public())
	if err := errors.Join(blockErr, publicErr); err != nil {
		return err
	}
	if err := project.Keep(k.private(), pem.EncodeToMemory(block)); err != nil {
		return err
	}
	return os.WriteFile(k.public(), []byte(Line(public)+" "+keyComment+"\n"), 0o600)
}

// New makes a key. A protected one is made by ssh-keygen, which talks to the terminal.
func (k Key) New(ctx context.Context, protection Protection) error {
	return k.replace(func(draft Key) error {
		if protection == Plain {
			return draft.generate()
		}
		algorithm := map[Protection]string{Passphrase: "ed25519", Hardware: "ed25519-sk"}[protection]
		cmd := exec.CommandContext(ctx, "ssh-keygen", "-q", "-t", algorithm, "-C", keyComment, "-f", draft.private())
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("ssh-keygen: %w", err)
		}
		return nil
	})
}

// UseAgent makes the key the one in ssh-agent whose public half is in the given file.
func (k Key) UseAgent(publicFile string) error {
	key, err := readPublic(publicFile)
	if err != nil {
		return err
	}
	return k.replace(func(draft Key) error { return os.WriteFile(draft.public(), []byte(Line(key)+"\n"), 0o600) })
}

// replace installs the key that write makes, and keeps an earlier one in a dated folder.
func (k Key) replace(write func(draft Key) error) error {
	if err := os.MkdirAll(k.Dir, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(k.Dir, "draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := write(Key{dir}); err != nil {
		return err
	}
	if err := k.moveTo(Key{filepath.Join(k.Dir, "old-keys", time.Now().UTC().Format("2006-01-02T150405.000"))}); err != nil {
		return err
	}
	return Key{dir}.moveTo(k)
}

func (k Key) moveTo(to Key) error {
	for from, to := range map[string]string{k.private(): to.private(), k.public(): to.public()} {
		if _, err := os.Lstat(from); err != nil {
			continue
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(from, to)); err != nil {
			return err
		}
	}
	return nil
}

// sign returns an armored signature. A key that needs a passphrase, a touch or
// ssh-agent is left to ssh-keygen.
func (k Key) sign(ctx context.Context, message []byte) ([]byte, error) {
	signer, err := k.signer()
	if err == nil {
		signature, err := sshsig.Sign(bytes.NewReader(message), signer, sshsig.HashSHA512, Namespace)
		if err != nil {
			return nil, err
		}
		return sshsig.Armor(signature), nil
	}
	file := k.private()
	if errors.Is(err, fs.ErrNotExist) {
		file = k.public()
	}
	// ssh-keygen asks for a passphrase on the terminal only if the message is not its input.
	dir, err := os.MkdirTemp(k.Dir, "sign-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	statement := filepath.Join(dir, "statement")
	if err := os.WriteFile(statement, message, 0o600); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "ssh-keygen", "-q", "-Y", "sign", "-n", Namespace, "-f", file, statement)
	cmd.Stdin, cmd.Stderr = os.Stdin, os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("ssh-keygen could not use %s: %w", file, err)
	}
	return os.ReadFile(statement + ".sig")
}
