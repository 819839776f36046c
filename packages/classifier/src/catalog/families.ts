import type { Tier } from "../types.ts";

/** Operations that share a tier. */
export interface Family {
  readonly title: string;
  readonly tier: Tier;
  /** For a family whose tier follows the request's values: the highest, and what leads there. */
  readonly rises?: { readonly to: Tier; readonly when: string };
  /** Its text is published, so it is checked for bot commands and credentials. */
  readonly postsText?: true;
  /** Names without `github.`, parted by white space. `*` is any text. */
  readonly operations: string;
}

/**
 * The tier of every write that GitHub has. A name spelt out wins over a pattern, and an earlier pattern
 * over a later one. A mutation that has a REST twin (twins.ts) goes by the twin's name.
 *
 * Tests keep this honest: every write has a family, and whatever passes unasked, or is a delete below
 * `high_stakes`, is spelt out. So a new operation needs a person until someone decides otherwise.
 */
export const FAMILIES: readonly Family[] = [
  {
    title: "Writes in name only",
    tier: "safe",
    operations: `markdown.render markdown.renderRaw repos.generateReleaseNotes
      orgs.listAttestationsBulk users.listAttestationsBulk apps.checkToken`,
  },

  {
    title: "Comments",
    tier: "warning",
    rises: { to: "review", when: "the text commands a bot or holds a credential" },
    postsText: true,
    operations: `issues.comment issues.updateComment repos.createCommitComment repos.updateCommitComment
      pulls.createReviewComment pulls.createReplyForReviewComment pulls.updateReviewComment pulls.updateReview
      gists.createComment gists.updateComment graphql.addDiscussionComment graphql.updateDiscussionComment`,
  },
  {
    title: "Reviews",
    tier: "warning",
    rises: { to: "review", when: "it approves, requests changes, commands a bot or holds a credential" },
    postsText: true,
    operations: "pulls.createReview pulls.submitReview",
  },
  {
    title: "Reactions",
    tier: "warning",
    operations: `reactions.createForIssue reactions.deleteForIssue reactions.createForRelease
      reactions.deleteForRelease reactions.createForIssueComment reactions.deleteForIssueComment
      reactions.createForCommitComment reactions.deleteForCommitComment
      reactions.createForPullRequestReviewComment reactions.deleteForPullRequestComment
      graphql.addUpvote graphql.removeUpvote`,
  },
  {
    title: "Assignees",
    tier: "warning",
    rises: { to: "review", when: "it hands a task to a coding agent" },
    operations: "issues.addAssignees issues.removeAssignees",
  },
  {
    title: "Review requests",
    tier: "warning",
    operations: `pulls.requestReviewers pulls.rerequestReviewers pulls.removeRequestedReviewers
      graphql.requestCopilotCodeReview`,
  },
  {
    title: "Edits of issues and pull requests",
    tier: "warning",
    rises: { to: "review", when: "it changes anything but assignees" },
    operations: "issues.update pulls.update",
  },
  {
    title: "Git objects",
    tier: "warning",
    rises: { to: "review", when: "a tree names `.github`, or our token may not read a new commit" },
    operations: "git.createBlob git.createTree git.createCommit lfs.upload",
  },
  {
    title: "Commits and new branches",
    tier: "warning",
    rises: { to: "review", when: "the ref is not a feature branch, or `.github` changes" },
    operations: "contents.put repos.deleteFile git.createRef",
  },
  {
    title: "Moves of a branch",
    tier: "warning",
    rises: {
      to: "high_stakes",
      when: "it merges into or rewrites a protected branch; `review` for any other write to one, a tag, a rewritten feature branch or a change to `.github`",
    },
    operations: "git.updateRef repos.merge pulls.updateBranch",
  },

  {
    title: "Other changes to a branch",
    tier: "review",
    rises: {
      to: "high_stakes",
      when: "it deletes a tag, or deletes, renames or merges into a protected branch",
    },
    operations: "git.deleteRef repos.renameBranch repos.mergeUpstream repos.createDeployment",
  },
  {
    title: "Settings",
    tier: "review",
    rises: {
      to: "high_stakes",
      when: "it sets visibility, archiving, the default branch or security features, or more of an organization than its profile",
    },
    operations: `repos.update orgs.update repos.updateInformationAboutPagesSite graphql.updateProject
      graphql.updateProjectV2`,
  },
  {
    title: "Small removals",
    tier: "review",
    operations: `issues.removeLabel issues.removeAllLabels issues.unlock issues.unpinComment
      issues.removeSubIssue issues.removeDependencyBlockedBy issues.removeRelatesTo
      issues.deleteIssueFieldValue graphql.removeCloseIssueReferences graphql.deleteLinkedBranch
      pulls.deletePendingReview projects.deleteItemForOrg projects.deleteItemForUser graphql.deleteProjectCard
      activity.unstarRepoForAuthenticatedUser activity.markThreadAsDone activity.deleteThreadSubscription
      activity.deleteRepoSubscription gists.unstar users.unfollow`,
  },

  { title: "Merging a pull request, now or later", tier: "high_stakes", operations: "pulls.merge" },
  {
    title: "Ownership, visibility and wholesale copies",
    tier: "high_stakes",
    operations: `repos.transfer graphql.transfer* migrations.* graphql.*Migration* graphql.*MigratorRole
      graphql.createAttributionInvitation graphql.accessUserNamespaceRepository
      users.setPrimaryEmailVisibilityForAuthenticatedUser`,
  },
  {
    title: "Collaborators, teams and memberships",
    tier: "high_stakes",
    operations: `repos.*Collaborator repos.*Invitation* teams.* orgs.*Member* orgs.*Invitation orgs.*Role*
      orgs.*Collaborator orgs.*SecurityManagerTeam orgs.blockUser orgs.unblockUser copilotSpaces.*Collaborator*
      enterpriseTeam* scim.* graphql.updateProjectV2Collaborators graphql.*linkProjectV2*Team
      graphql.updateTeamReviewAssignment codespaces.*CodespacesAccess*`,
  },
  {
    title: "Keys, tokens and apps",
    tier: "high_stakes",
    operations: `repos.*DeployKey users.*Key* users.*EmailForAuthenticatedUser apps.* enterpriseApps.*
      oauthAuthorizations.* credentials.revoke orgs.*Pat* orgs.*Credential* orgs.removeSamlSsoAuthorization
      oidc.* actions.*Oidc* privateRegistries.* dependabot.*RepositoryAccess*`,
  },
  { title: "Hooks", tier: "high_stakes", operations: "repos.*Webhook* orgs.*Webhook*" },
  {
    title: "Secrets",
    tier: "high_stakes",
    operations: "actions.*Secret agents.*Secret dependabot.*Secret codespaces.*Secret*",
  },
  {
    title: "Runners and their networks",
    tier: "high_stakes",
    operations: `actions.*Runner* actions.createRegistrationToken* actions.createRemoveToken* hostedCompute.*
      graphql.updateOrganizationCopilotCodeReviewRunnerConfiguration`,
  },
  {
    title: "Protection and rulesets",
    tier: "high_stakes",
    // A custom property decides which of an organization's rulesets apply to a repository.
    operations: `repos.*Protection* repos.*StatusCheckContexts repos.*AccessRestrictions repos.*Ruleset
      repos.createOrUpdateEnvironment repos.*DeploymentBranchPolicy repos.*ImmutableReleases
      orgs.*ImmutableReleases* repos.customProperties* orgs.customProperties* orgs.externalProperties*
      graphql.*RepositoryCustomProperty`,
  },
  {
    title: "Security settings and policies",
    tier: "high_stakes",
    operations: `actions.*Permissions* actions.setAllowedActions* actions.*GithubActionsOrganization
      actions.*ActionsPolicy actions.setWorkflowAccessToRepository actions.setPrivateRepoFork*
      actions.setArtifactAndLogRetention* codeSecurity.* codeScanning.updateDefaultSetup
      codeScanning.updateAiScan* secretScanning.*Pattern* secretScanning.*Bypass* secretScanning.*ForEnterprise
      orgs.enableOrDisableSecurityProductOnAllOrgRepos copilot.*CodingAgent* copilot.*ContentExclusion*
      copilot.*CustomAgentsSource* graphql.*IpAllowList* graphql.*VerifiableDomain*
      graphql.updateNotificationRestrictionSetting graphql.updateOrganizationAllowPrivateRepositoryForkingSetting`,
  },
  {
    title: "Enterprise administration",
    tier: "high_stakes",
    operations: "enterpriseAdmin.* graphql.*Enterprise*",
  },
  {
    title: "Money",
    tier: "high_stakes",
    operations: "billing.* copilot.*CopilotSeat* graphql.createSponsorship* graphql.cancelSponsorship",
  },
  {
    title: "Deletes",
    tier: "high_stakes",
    operations: `repos.delete* repos.disable* issues.delete* pulls.delete* gists.delete* orgs.delete*
      users.delete* users.unblock actions.delete* actions.remove* agents.delete* agents.remove* packages.delete*
      codeScanning.delete* codespaces.delete* copilotSpaces.delete* campaigns.delete* interactions.remove*
      announcementBanners.remove* dependabot.cancel* graphql.delete*`,
  },

  {
    title: "Pull requests",
    tier: "review",
    operations: `pulls.create pulls.dismissReview pullRequestStacks.* graphql.revertPullRequest
      graphql.markPullRequestReadyForReview graphql.convertPullRequestToDraft graphql.*archivePullRequest
      graphql.disablePullRequestAutoMerge graphql.dequeuePullRequest graphql.*resolveReviewThread
      graphql.*markFileAsViewed`,
  },
  {
    title: "Issues, labels and milestones",
    tier: "review",
    operations: `issues.create issues.*Label issues.*Labels issues.*Milestone issues.lock issues.pinComment
      issues.*SubIssue issues.addBlockedByDependency issues.addRelatesTo issues.*IssueFieldValues
      issues.*Suggestion orgs.*IssueField orgs.*IssueType graphql.*pinIssue graphql.*IssueFieldValue
      graphql.addCloseIssueReferences graphql.*PendingIssueSuggestions graphql.unmarkIssueAsDuplicate`,
  },
  {
    title: "Discussions and moderation",
    tier: "review",
    operations: `graphql.*Discussion graphql.*DiscussionCommentAsAnswer graphql.addDiscussionPollVote
      graphql.*minimizeComment interactions.set* interactions.update* users.block announcementBanners.set*`,
  },
  { title: "Projects", tier: "review", operations: "projects.* graphql.*Project*" },
  {
    title: "Statuses and checks",
    tier: "review",
    operations: "repos.createCommitStatus repos.createDeploymentStatus checks.*",
  },
  {
    title: "Workflows, agents and their variables",
    tier: "review",
    operations: `actions.createWorkflowDispatch repos.createDispatchEvent actions.reRun* actions.*WorkflowRun
      actions.enableWorkflow actions.disableWorkflow actions.review*ForRun actions.*Variable agents.*Variable
      actions.setActionsCache* agentTasks.* graphql.pinEnvironment graphql.reorderEnvironment`,
  },
  {
    title: "Releases, packages and Pages",
    tier: "review",
    operations: `git.createTag repos.*Release repos.*ReleaseAsset repos.*Pages* repos.createAttestation
      packages.restore* orgs.*DeploymentRecord* orgs.createArtifactStorageRecord`,
  },
  {
    title: "New repositories, gists and workspaces",
    tier: "review",
    operations: `repos.createInOrg repos.createForAuthenticatedUser repos.createUsingTemplate repos.createFork
      gists.create gists.update gists.fork codespaces.*ForAuthenticatedUser codespaces.stopInOrganization
      copilotSpaces.create* copilotSpaces.update*`,
  },
  {
    title: "Minor settings",
    tier: "review",
    operations: `lfs.lock repos.replaceAllTopics graphql.*TopicSuggestion repos.createAutolink repos.enable*
      codeQuality.updateSetup graphql.update*CopilotCodeReview* graphql.updateOrganizationWebCommitSignoffSetting`,
  },
  {
    title: "Security findings",
    tier: "review",
    operations: `codeScanning.updateAlert codeScanning.*Autofix codeScanning.uploadSarif
      codeScanning.createVariantAnalysis codeScanning.reviewDismissal* dependabot.updateAlert
      dependabot.*DismissalRequestForRepo secretScanning.updateAlert secretScanning.reviewDismissalRequest
      securityAdvisories.* dependencyGraph.* campaigns.create* campaigns.update*`,
  },
  {
    title: "Profile, stars and notifications",
    tier: "review",
    operations: `users.updateAuthenticated users.addSocialAccount* users.follow gists.star activity.mark*
      activity.set* activity.star* graphql.*followOrganization graphql.changeUserStatus graphql.*UserList*
      graphql.updateSubscription graphql.*Sponsors* graphql.updatePatreonSponsorability`,
  },
];
