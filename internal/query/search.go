package query

import (
	"context"

	"xfmount/internal/inspect"
)

// Hit is a place in a resource's JSON, and the value there.
type Hit struct {
	Resource string `json:"resource"`
	Path     string `json:"path"`
	Text     string `json:"text"`
}

// Search finds a text in the strings, names and paths inside some resources.
func (s Source) Search(ctx context.Context, paths []string, text string, found func(Hit) error) error {
	q := inspect.NewQuery(text, s.Options)
	search := func(path string) ([]inspect.Hit, error) {
		file, err := s.open(path)
		if file == nil {
			return nil, err
		}
		return q.Search(file)
	}
	return each(ctx, s, paths, search, reportHits(found))
}

func reportHits(found func(Hit) error) func(string, []inspect.Hit) error {
	return func(path string, hits []inspect.Hit) error {
		for _, hit := range hits {
			if err := found(Hit{path, hit.Path, hit.Text}); err != nil {
				return err
			}
		}
		return nil
	}
}
