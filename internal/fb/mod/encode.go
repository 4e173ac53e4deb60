package mod

import (
	"bytes"
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"xfmount/internal/fault"
	"xfmount/internal/fb/cas"
	"xfmount/internal/fb/stack"
)

// asset is new bytes for a cas file.
type asset struct {
	stored []byte
	sha1   [sha1.Size]byte
}

func newAsset(stored []byte) *asset { return &asset{stored, sha1.Sum(stored)} }

// encode compresses the edits on all cores.
func (p *Packer) encode(ctx context.Context, edits Edits) (map[string]*asset, error) {
	const pieceSize = 16 * cas.BlockSize
	var done, total int64
	for _, content := range edits {
		total += int64(len(content))
	}
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	encoded := map[string][][]byte{}
	for path, content := range edits {
		if content == nil {
			continue
		}
		pieces := make([][]byte, max(1, (len(content)+pieceSize-1)/pieceSize))
		encoded[path] = pieces
		for i := range pieces {
			group.Go(func() (err error) {
				piece := content[i*pieceSize : min(len(content), (i+1)*pieceSize)]
				if pieces[i], err = p.encodePiece(ctx, piece); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				mu.Lock()
				defer mu.Unlock()
				if done += int64(len(piece)); p.Progress != nil {
					p.Progress(done, total)
				}
				return nil
			})
		}
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	assets := map[string]*asset{}
	for path, pieces := range encoded {
		assets[path] = newAsset(slices.Concat(pieces...))
	}
	return assets, nil
}

// encodePiece decodes what it has encoded before it trusts it.
func (p *Packer) encodePiece(ctx context.Context, piece []byte) (stored []byte, err error) {
	defer fault.Recover(&err)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	stored = cas.Encode(nil, piece, p.Level)
	blocks, err := cas.NewReader(bytes.NewReader(stored), int64(len(stored)))
	if err != nil {
		return nil, err
	}
	decoded, err := stack.ReadAll(blocks, int64(len(piece)))
	if err == nil && !bytes.Equal(decoded, piece) {
		err = errors.New("it does not decompress to what was compressed")
	}
	return stored, err
}
