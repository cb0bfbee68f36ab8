package git

import "testing"

func TestABranchDoesNotFollowWhileItIsRebased(t *testing.T) {
	repo, must := newRepo(t)
	ctx := t.Context()
	must(Run(ctx, repo.Root, "commit", "--allow-empty", "-m", "Mine"))
	ours := must(repo.Resolve(ctx, "main"))
	theirs := must(repo.Commit(ctx, "main^{tree}", ours, "b", "Theirs"))
	must(call{dir: repo.Root, env: []string{"GIT_SEQUENCE_EDITOR=echo break >>"}}.run(ctx, "rebase", "--interactive", "HEAD~"))
	if err := repo.Follow(ctx, "main", ours, theirs, "a test"); err == nil {
		t.Error("the branch has moved under the rebase")
	}
	must(Run(ctx, repo.Root, "rebase", "--continue"))
	must("", repo.Follow(ctx, "main", ours, theirs, "a test"))
	if tip := must(repo.Resolve(ctx, "main")); tip != theirs {
		t.Errorf("afterwards the branch is at %s, not %s", tip, theirs)
	}
}
