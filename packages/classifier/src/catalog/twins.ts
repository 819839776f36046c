import type { JsonObject } from "@oked-openshell/request";

/** The REST operation that does what a mutation does. */
export interface Twin {
  readonly operation: string;
  /** Arguments that the mutation's name implies. */
  readonly implies?: JsonObject;
  /** Inputs whose REST name is not simply their own in snake case. */
  readonly renames?: Readonly<Record<string, string>>;
}

const MERGE = {
  operation: "pulls.merge",
  renames: { commitHeadline: "commit_title", commitBody: "commit_message", expectedHeadOid: "sha" },
};
const ASSIGNEES = { assigneeIds: "assignees", actorIds: "assignees", actorLogins: "assignees" };
const LABELS = { labelIds: "labels" };
const METADATA = { ...ASSIGNEES, ...LABELS, milestoneId: "milestone", baseRefName: "base" };
const REVIEWERS = {
  userIds: "reviewers",
  userLogins: "reviewers",
  botIds: "reviewers",
  botLogins: "reviewers",
  teamIds: "team_reviewers",
  teamSlugs: "team_reviewers",
};
const DEPLOYMENT_REVIEW = "actions.reviewPendingDeploymentsForRun";

/** A plain name is a twin with nothing to rename. */
export const TWINS: Readonly<Record<string, Twin | string>> = {
  mergePullRequest: MERGE,
  enablePullRequestAutoMerge: MERGE,
  enqueuePullRequest: MERGE,
  createPullRequest: { operation: "pulls.create", renames: { baseRefName: "base", headRefName: "head" } },
  updatePullRequest: { operation: "pulls.update", renames: METADATA },
  closePullRequest: { operation: "pulls.update", implies: { state: "closed" } },
  reopenPullRequest: { operation: "pulls.update", implies: { state: "open" } },
  updatePullRequestBranch: {
    operation: "pulls.updateBranch",
    renames: { expectedHeadOid: "expected_head_sha" },
  },
  requestReviews: { operation: "pulls.requestReviewers", renames: REVIEWERS },
  requestReviewsByLogin: { operation: "pulls.requestReviewers", renames: REVIEWERS },
  rerequestReviews: { operation: "pulls.rerequestReviewers", renames: REVIEWERS },

  addPullRequestReview: { operation: "pulls.createReview", renames: { commitOID: "commit_id" } },
  submitPullRequestReview: "pulls.submitReview",
  updatePullRequestReview: "pulls.updateReview",
  dismissPullRequestReview: "pulls.dismissReview",
  deletePullRequestReview: "pulls.deletePendingReview",
  addPullRequestReviewComment: "pulls.createReviewComment",
  addPullRequestReviewThread: "pulls.createReviewComment",
  addPullRequestReviewThreadReply: "pulls.createReplyForReviewComment",
  updatePullRequestReviewComment: "pulls.updateReviewComment",
  deletePullRequestReviewComment: "pulls.deleteReviewComment",

  createIssue: { operation: "issues.create", renames: METADATA },
  updateIssue: { operation: "issues.update", renames: METADATA },
  updateIssueIssueType: { operation: "issues.update", renames: { issueTypeId: "type" } },
  setIssueStatus: { operation: "issues.update", renames: { statusId: "status" } },
  closeIssue: { operation: "issues.update", implies: { state: "closed" } },
  reopenIssue: { operation: "issues.update", implies: { state: "open" } },
  convertProjectCardNoteToIssue: "issues.create",
  convertProjectV2DraftIssueItemToIssue: "issues.create",
  addComment: "issues.comment",
  updateIssueComment: "issues.updateComment",
  deleteIssueComment: "issues.deleteComment",
  pinIssueComment: "issues.pinComment",
  unpinIssueComment: "issues.unpinComment",
  addReaction: "reactions.createForIssue",
  removeReaction: "reactions.deleteForIssue",
  addAssigneesToAssignable: { operation: "issues.addAssignees", renames: ASSIGNEES },
  replaceActorsForAssignable: { operation: "issues.addAssignees", renames: ASSIGNEES },
  removeAssigneesFromAssignable: { operation: "issues.removeAssignees", renames: ASSIGNEES },
  addLabelsToLabelable: { operation: "issues.addLabels", renames: LABELS },
  removeLabelsFromLabelable: { operation: "issues.removeLabel", renames: LABELS },
  clearLabelsFromLabelable: "issues.removeAllLabels",
  createLabel: "issues.createLabel",
  updateLabel: { operation: "issues.updateLabel", renames: { name: "new_name" } },
  deleteLabel: "issues.deleteLabel",
  lockLockable: "issues.lock",
  unlockLockable: "issues.unlock",
  addSubIssue: "issues.addSubIssue",
  removeSubIssue: "issues.removeSubIssue",
  reprioritizeSubIssue: "issues.reprioritizeSubIssue",
  addBlockedBy: "issues.addBlockedByDependency",
  removeBlockedBy: "issues.removeDependencyBlockedBy",
  addRelatesTo: "issues.addRelatesTo",
  removeRelatesTo: "issues.removeRelatesTo",
  createIssueFieldValue: "issues.addIssueFieldValues",
  setIssueFieldValue: "issues.setIssueFieldValues",
  deleteIssueFieldValue: "issues.deleteIssueFieldValue",
  createIssueField: "orgs.createIssueField",
  updateIssueField: "orgs.updateIssueField",
  deleteIssueField: "orgs.deleteIssueField",
  createIssueType: "orgs.createIssueType",
  updateIssueType: "orgs.updateIssueType",
  deleteIssueType: "orgs.deleteIssueType",

  createRef: { operation: "git.createRef", renames: { name: "ref", oid: "sha" } },
  createLinkedBranch: { operation: "git.createRef", renames: { oid: "sha" } },
  updateRef: { operation: "git.updateRef", renames: { oid: "sha" } },
  updateRefs: "git.updateRef",
  deleteRef: "git.deleteRef",
  mergeBranch: "repos.merge",
  createCommitOnBranch: "contents.put",

  createRepository: "repos.createForAuthenticatedUser",
  cloneTemplateRepository: "repos.createUsingTemplate",
  updateRepository: {
    operation: "repos.update",
    renames: { homepageUrl: "homepage", template: "is_template" },
  },
  updateRepositoryWebCommitSignoffSetting: "repos.update",
  archiveRepository: { operation: "repos.update", implies: { archived: true } },
  unarchiveRepository: { operation: "repos.update", implies: { archived: false } },
  updateTopics: { operation: "repos.replaceAllTopics", renames: { topicNames: "names" } },
  createBranchProtectionRule: "repos.updateBranchProtection",
  updateBranchProtectionRule: "repos.updateBranchProtection",
  deleteBranchProtectionRule: "repos.deleteBranchProtection",
  createRepositoryRuleset: "repos.createRepoRuleset",
  updateRepositoryRuleset: "repos.updateRepoRuleset",
  deleteRepositoryRuleset: "repos.deleteRepoRuleset",
  setRepositoryCustomPropertyValues: "repos.customPropertiesForReposCreateOrUpdateRepositoryValues",
  updateTeamsRepository: "teams.addOrUpdateRepoPermissionsInOrg",
  removeOutsideCollaborator: "orgs.removeOutsideCollaborator",

  createDeployment: "repos.createDeployment",
  deleteDeployment: "repos.deleteDeployment",
  createDeploymentStatus: "repos.createDeploymentStatus",
  approveDeployments: { operation: DEPLOYMENT_REVIEW, implies: { state: "approved" } },
  rejectDeployments: { operation: DEPLOYMENT_REVIEW, implies: { state: "rejected" } },
  createEnvironment: "repos.createOrUpdateEnvironment",
  updateEnvironment: "repos.createOrUpdateEnvironment",
  deleteEnvironment: "repos.deleteAnEnvironment",
  createCheckRun: "checks.create",
  updateCheckRun: "checks.update",
  createCheckSuite: "checks.createSuite",
  rerequestCheckSuite: "checks.rerequestSuite",
  updateCheckSuitePreferences: "checks.setSuitesPreferences",
  dismissRepositoryVulnerabilityAlert: {
    operation: "dependabot.updateAlert",
    implies: { state: "dismissed" },
  },
  deletePackageVersion: "packages.deletePackageVersionForOrg",

  addProjectV2ItemById: "projects.addItemForOrg",
  addProjectV2DraftIssue: "projects.createDraftItemForOrg",
  updateProjectV2ItemFieldValue: "projects.updateItemForOrg",
  deleteProjectV2Item: "projects.deleteItemForOrg",
  createProjectV2Field: "projects.addFieldForOrg",
  createProjectV2View: "projects.createViewForOrg",
  setRepositoryInteractionLimit: "interactions.setRestrictionsForRepo",
  setOrganizationInteractionLimit: "interactions.setRestrictionsForOrg",
  setUserInteractionLimit: "interactions.setRestrictionsForAuthenticatedUser",
  addPullRequestCreationCapBypassUsers: "interactions.setPullRequestBypassListForRepo",
  removePullRequestCreationCapBypassUsers: "interactions.removePullRequestBypassListForRepo",
  addStar: "activity.starRepoForAuthenticatedUser",
  removeStar: "activity.unstarRepoForAuthenticatedUser",
  followUser: "users.follow",
  unfollowUser: "users.unfollow",
};

/** Octokit's names for operations that go by another here. Each still serves as an alias. */
export const RENAMED: Readonly<Record<string, string>> = {
  "issues.createComment": "issues.comment",
  "repos.createOrUpdateFileContents": "contents.put",
  "pulls.mergeAsync": "pulls.merge",
};
