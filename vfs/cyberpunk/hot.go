package cyberpunk

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"xfmount/internal/game"
	"xfmount/internal/target"
)

// hotPatience is well above the half second after which Red Hot Tools reacts.
const hotPatience = 5 * time.Second

func (b *Backend) useHotFolder() error {
	root := cmp.Or(b.state.plan.game, b.scanner.game)
	switch {
	case b.target == nil:
		return errors.New("--hot delivers what is packed, but nothing can be packed here: name an archive with --out")
	case root == "":
		return errors.New("--hot delivers to the game, but none is in use: give its folder with --game")
	}
	b.target.Inbox, b.target.Patience = game.HotFolder(root), hotPatience
	return b.scanner.protect(b.target.Inbox)
}

func (b *Backend) noteDelivery(p *packing, outcome target.Outcome) {
	switch {
	case outcome.ByInbox:
		p.note(fmt.Sprintf("The game holds %s open, so Red Hot Tools has put the new version in its place.", p.target))
	case outcome.Undelivered != nil:
		p.note(fmt.Sprintf("The archive is packed, but could not be delivered to the running game: %v.", outcome.Undelivered))
	case b.target.Inbox == "" && b.scanner.game != "":
		waiting := filepath.Join(game.HotFolder(b.scanner.game), filepath.Base(p.target))
		if _, err := os.Stat(waiting); err == nil && waiting != p.target {
			p.note(fmt.Sprintf("An older version waits at %s. Delete it, or Red Hot Tools will install it when the game starts.", waiting))
		}
	}
}
